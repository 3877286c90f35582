from modelcluster.contrib.taggit import ClusterTaggableManager
from modelcluster.fields import ParentalKey
from taggit.models import TaggedItemBase
from wagtail import blocks
from wagtail.fields import RichTextField, StreamField
from wagtail.models import Page

from django_jaccard_rec.models import RecommendableMixin


class SectionPage(Page):
    template = "cms/page.html"


class ArticleTag(TaggedItemBase):
    content_object = ParentalKey("ArticlePage", related_name="tagged_items")


class ArticlePage(Page):
    intro = RichTextField(blank=True)
    body = StreamField(
        [
            ("paragraph", blocks.RichTextBlock()),
            ("steps", blocks.ListBlock(blocks.StructBlock([("caption", blocks.CharBlock())]))),
            ("link", blocks.PageChooserBlock()),
            ("note", blocks.CharBlock(search_index=False)),
        ],
        blank=True,
    )
    tags = ClusterTaggableManager(through=ArticleTag, blank=True)

    template = "cms/page.html"
    content_panels = [*Page.content_panels, "tags"]


class NotePage(RecommendableMixin, Page):
    """Has the mixin, and with it this app's tags."""

    template = "cms/page.html"


class EventTag(TaggedItemBase):
    content_object = ParentalKey("EventPage", related_name="tagged_items")


class EventPage(RecommendableMixin, Page):
    """Has the mixin and tags of its own, and is served by the recommender of `Page`."""

    tags = ClusterTaggableManager(through=EventTag, blank=True)

    template = "cms/page.html"
    content_panels = [*Page.content_panels, "tags"]

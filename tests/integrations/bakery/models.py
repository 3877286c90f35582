"""Sections of a site, each with a page type of its own, that share one list."""

from modelcluster.contrib.taggit import ClusterTaggableManager
from modelcluster.fields import ParentalKey
from taggit.models import TaggedItemBase
from wagtail import blocks
from wagtail.fields import RichTextField, StreamField
from wagtail.models import Page

from django_jaccard_rec.contrib.wagtail import ScorePanel


class IndexPage(Page):
    template = "bakery/page.html"


class BreadPage(Page):
    introduction = RichTextField(blank=True)

    template = "bakery/page.html"
    content_panels = [*Page.content_panels, "introduction", ScorePanel()]


class StoryTag(TaggedItemBase):
    content_object = ParentalKey("StoryPage", related_name="tagged_items")


class StoryPage(Page):
    body = StreamField([("paragraph", blocks.RichTextBlock())], blank=True)
    tags = ClusterTaggableManager(through=StoryTag, blank=True)

    template = "bakery/page.html"
    content_panels = [*Page.content_panels, "body", "tags"]
    promote_panels = [*Page.promote_panels, ScorePanel(public_list_length=2)]


class ShopPage(Page):
    """Has no panel."""

    template = "bakery/page.html"

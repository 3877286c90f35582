from wagtail.models import Page

from django_jaccard_rec.contrib.wagtail import public_pages
from django_jaccard_rec.features import Tags, Values, Words
from django_jaccard_rec.recommenders import Recommender, register
from tests.integrations.cms.models import ArticlePage, EventPage, NotePage


class PublicPages(Recommender):
    def get_queryset(self):
        return public_pages(self.model)


@register(ArticlePage)
class ArticleRecommender(PublicPages):
    features = [Values("tags__name", named=True), Words("intro", "body")]


@register(NotePage)
class NoteRecommender(PublicPages):
    features = [Tags()]


@register(Page)
class MixedRecommender(PublicPages):
    features = [Words("articlepage__tags__name", "eventpage__tags__name")]

    def get_queryset(self):
        return super().get_queryset().type(ArticlePage, EventPage).specific()

from django_jaccard_rec.features import Fans, Tags, Words
from django_jaccard_rec.recommenders import Recommender, register
from tests.testapp.models import Book, Page, Post, Product


@register(Book, Page, Product)
class PublishedRecommender(Recommender):
    features = [Tags(), Words("title"), Fans()]

    def get_queryset(self):
        return self.model.objects.filter(published=True)


@register(Post)
class PostRecommender(PublishedRecommender):
    def visible_to(self, queryset, user):
        return queryset if user.is_authenticated else queryset.filter(members_only=False)

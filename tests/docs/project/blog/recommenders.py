from blog.models import Post
from django_jaccard_rec.features import Fans, Tags, Visits, Words
from django_jaccard_rec.recommenders import Recommender, register


@register(Post)
class PostRecommender(Recommender):
    features = [Tags(), Words("title", "body"), Fans(), Visits()]
    date_field = "published_at"

    def get_queryset(self):
        return Post.objects.all()

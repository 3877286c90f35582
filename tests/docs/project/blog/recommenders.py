from blog.models import Post
from django_jaccard_rec.features import Fans, Tags, Words
from django_jaccard_rec.recommenders import Recommender, register


@register(Post)
class PostRecommender(Recommender):
    features = [Tags(), Words("title"), Fans()]

    def get_queryset(self):
        return Post.objects.all()

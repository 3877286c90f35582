from django_jaccard_rec.features import Fans, Values, Words
from django_jaccard_rec.recommenders import PlainRecommender, register
from tests.integrations.shop.models import Essay, Film, Game, Poem, Recipe, Song, Spice, Tool


class Everything(PlainRecommender):
    features = [Fans()]

    def get_queryset(self):
        return self.model.objects.all()


@register(Recipe, Spice)
class ByTagName(Everything):
    features = [Values("tags__name", named=True)]


@register(Tool)
class ByTag(Everything):
    features = [Values("tags", named=True)]


@register(Film)
class ByLikesTable(Everything):
    favourites = "likes__user"


@register(Song)
class ByManyToMany(Everything):
    favourites = "liked_by"


@register(Game)
class ByThroughModel(Everything):
    favourites = "players"


@register(Poem)
class ByGenericLikes(Everything):
    favourites = "stars__user"


@register(Essay)
class ByAuthor(Everything):
    features = [Values("author"), Words("author__title")]

from django_jaccard_rec.admin.favourites import FavouriteAdmin
from django_jaccard_rec.admin.tags import TagAdmin

__all__ = ["FavouriteAdmin", "TagAdmin"]

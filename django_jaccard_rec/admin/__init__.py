from django_jaccard_rec.admin.deleting import name_links_on_delete_pages
from django_jaccard_rec.admin.favourites import FavouriteAdmin
from django_jaccard_rec.admin.mixin import ScorePanelMixin
from django_jaccard_rec.admin.runs import RunAdmin
from django_jaccard_rec.admin.scores import ScoreAdmin
from django_jaccard_rec.admin.tags import TagAdmin

__all__ = ["FavouriteAdmin", "RunAdmin", "ScoreAdmin", "ScorePanelMixin", "TagAdmin"]

name_links_on_delete_pages()

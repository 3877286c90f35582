from django_jaccard_rec.models.links import Dismissal, Favourite, Tag, TaggedItem
from django_jaccard_rec.models.lists import ListKind, Override, PopularItem, StoredList
from django_jaccard_rec.models.mixin import RecommendableMixin
from django_jaccard_rec.models.runs import Change, Run
from django_jaccard_rec.models.scores import Score

__all__ = [
    "Change",
    "Dismissal",
    "Favourite",
    "ListKind",
    "Override",
    "PopularItem",
    "RecommendableMixin",
    "Run",
    "Score",
    "StoredList",
    "Tag",
    "TaggedItem",
]

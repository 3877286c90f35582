from django_jaccard_rec.models.changes import Change
from django_jaccard_rec.models.links import Dismissal, Favourite, TaggedItem
from django_jaccard_rec.models.lists import ListKind, PopularItem, RunResult, StoredList
from django_jaccard_rec.models.mixin import RecommendableMixin
from django_jaccard_rec.models.overrides import Override
from django_jaccard_rec.models.runs import Run
from django_jaccard_rec.models.scores import Score
from django_jaccard_rec.models.tags import OldSlug, Tag
from django_jaccard_rec.models.visits import Visit

__all__ = [
    "Change",
    "Dismissal",
    "Favourite",
    "ListKind",
    "OldSlug",
    "Override",
    "PopularItem",
    "RecommendableMixin",
    "Run",
    "RunResult",
    "Score",
    "StoredList",
    "Tag",
    "TaggedItem",
    "Visit",
]

"""Everything a site calls from Python. Whatever queries has an `a`-prefixed async twin."""

from collections.abc import Iterable
from typing import Any

from asgiref.sync import sync_to_async
from django.db.models import Model

from django_jaccard_rec.explanations.building import explain
from django_jaccard_rec.favourites import bulk_favourite, dismiss, favourite, undismiss, unfavourite
from django_jaccard_rec.reading.history import recommended_from
from django_jaccard_rec.reading.instances import Source
from django_jaccard_rec.reading.interactions import dismissals_of, favourites_of
from django_jaccard_rec.reading.personal import recommended_for, similar_users
from django_jaccard_rec.reading.popular import popular_items
from django_jaccard_rec.reading.reader import Draft, Reader
from django_jaccard_rec.reading.related import prefetch_related_items, related_items
from django_jaccard_rec.recommenders.arguments import model_of
from django_jaccard_rec.recommenders.visibility import Narrowing
from django_jaccard_rec.registry import recommender_for
from django_jaccard_rec.tags import bulk_tag, format_tags, most_common, parse_tags, tags_of
from django_jaccard_rec.visits import bulk_visit, record_visit
from django_jaccard_rec.writing.overrides import block, clear_override, pin

# Lazy, since web processes must not load NumPy.
lazy from django_jaccard_rec.pipeline.unsaved import nearest

__all__ = [
    "ablock",
    "abulk_favourite",
    "abulk_tag",
    "abulk_visit",
    "aclear_override",
    "adismiss",
    "adismissals_of",
    "aexplain",
    "afavourite",
    "afavourites_of",
    "amost_common",
    "apin",
    "apopular_items",
    "aprefetch_related_items",
    "arecommended_for",
    "arecommended_from",
    "arecord_visit",
    "arelated_items",
    "ascore_unsaved",
    "asimilar_users",
    "aundismiss",
    "aunfavourite",
    "block",
    "bulk_favourite",
    "bulk_tag",
    "bulk_visit",
    "clear_override",
    "dismiss",
    "dismissals_of",
    "explain",
    "favourite",
    "favourites_of",
    "format_tags",
    "most_common",
    "parse_tags",
    "pin",
    "popular_items",
    "prefetch_related_items",
    "recommended_for",
    "recommended_from",
    "record_visit",
    "related_items",
    "score_unsaved",
    "similar_users",
    "tags_of",
    "undismiss",
    "unfavourite",
]


def score_unsaved(
    obj: Model,
    *,
    tags: Iterable[str] = (),
    count: int = 5,
    user: Any = None,
    queryset: Narrowing = None,
    name: str = "",
) -> list[Any]:
    """The items most like `obj`, which need not be saved. Reads every item: for scripts.

    `tags` are the names of the tags that it would have. `count`, `user`, `queryset` and `name`
    are as in `related_items`.
    """
    recommender = recommender_for(model_of(obj), name)
    reader, draft = Reader(recommender, user, queryset, count), Draft()
    ranking = {key: (Source.SIMILAR, score) for key, score in nearest(recommender, obj, tags)}
    reader.fill_from_many([(draft, ranking)])
    return reader.finish(draft)


ablock = sync_to_async(block)
abulk_favourite = sync_to_async(bulk_favourite)
abulk_tag = sync_to_async(bulk_tag)
abulk_visit = sync_to_async(bulk_visit)
aclear_override = sync_to_async(clear_override)
adismiss = sync_to_async(dismiss)
adismissals_of = sync_to_async(dismissals_of)
aexplain = sync_to_async(explain)
afavourite = sync_to_async(favourite)
afavourites_of = sync_to_async(favourites_of)
amost_common = sync_to_async(most_common)
apin = sync_to_async(pin)
apopular_items = sync_to_async(popular_items)
aprefetch_related_items = sync_to_async(prefetch_related_items)
arecommended_for = sync_to_async(recommended_for)
arecommended_from = sync_to_async(recommended_from)
arecord_visit = sync_to_async(record_visit)
arelated_items = sync_to_async(related_items)
ascore_unsaved = sync_to_async(score_unsaved)
asimilar_users = sync_to_async(similar_users)
aundismiss = sync_to_async(undismiss)
aunfavourite = sync_to_async(unfavourite)

"""Items related to several items at once."""

from collections import defaultdict
from collections.abc import Collection, Iterable
from typing import Any

from django.db.models import Model

from django_jaccard_rec.db.keys import Key, key_of
from django_jaccard_rec.limits import MAX_BASKET
from django_jaccard_rec.reading.instances import Ranking, Source, first_of
from django_jaccard_rec.reading.interactions import without_dismissed
from django_jaccard_rec.reading.stored import item_lists
from django_jaccard_rec.recommenders import Recommender
from django_jaccard_rec.recommenders.arguments import as_objects, check_count, recommender_of
from django_jaccard_rec.recommenders.visibility import Narrowing, visible


def recommended_from(
    objs: Iterable[Model], *, count: int = 5, user: Any = None, queryset: Narrowing = None
) -> list[Any]:
    """The items most like a basket or a reading history as a whole, best first."""
    check_count(count)
    basket = as_objects(objs)
    recommenders = {recommender_of(obj) for obj in basket}
    if not recommenders:
        return []
    if len(recommenders) > 1:
        labels = ", ".join(sorted(each.model._meta.label for each in recommenders))
        raise ValueError(f"recommended_from() takes objects of one model, not of {labels}.")
    keys = list(dict.fromkeys(map(key_of, basket)))
    if len(keys) > MAX_BASKET:
        raise ValueError(
            f"recommended_from() takes at most {MAX_BASKET} objects, not {len(keys)}. "
            "Pass the most recent ones."
        )
    (recommender,) = recommenders
    items = without_dismissed(recommender, user, visible(recommender, user, queryset))
    return first_of(items, combined(recommender, keys), count)


def combined(recommender: Recommender, keys: Collection[Key]) -> Ranking:
    """The related lists of some items as one, by mean score, without the items themselves.

    A pin in any of the lists comes first. A block in any of them leaves the item out.
    """
    lists = item_lists(recommender, recommender.model, keys).values()
    totals: defaultdict[Key, float] = defaultdict(float)
    for owned in lists:
        for key, score in zip(owned.entries.keys, owned.entries.scores, strict=True):
            totals[key] += score
    ranking = {
        key: (Source.PINNED, totals.pop(key, 0.0) / len(keys))
        for key in dict.fromkeys(key for owned in lists for key in owned.pins)
    }
    for key in sorted(totals, key=lambda key: (-totals[key], key)):
        ranking[key] = Source.SIMILAR, totals[key] / len(keys)
    for key in [*keys, *(key for owned in lists for key in owned.blocks)]:
        ranking.pop(key, None)
    return ranking

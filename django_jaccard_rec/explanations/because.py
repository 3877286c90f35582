"""Which of a user's favourites an item is recommended for."""

from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from typing import Any

from django.db.models import Window
from django.db.models.functions import RowNumber

from django_jaccard_rec.db.keys import Key, KeyIn, key_of
from django_jaccard_rec.reading.instances import Source, load
from django_jaccard_rec.reading.interactions import newest_favourites
from django_jaccard_rec.reading.stored import item_lists
from django_jaccard_rec.recommenders import Recommender
from django_jaccard_rec.recommenders.visibility import visible

_FAVOURITES_READ = 200
_FANS_READ = 50
_NAMED = 3
# A favourite is named only if it has this share of the strongest one's strength.
_WEAKEST_NAMED = 0.5


def because_of(recommender: Recommender, user: Any, keys: Sequence[Key]) -> dict[Key, list[Any]]:
    """For each item, the visible favourites that speak most for it. At most five queries."""
    items = visible(recommender, user)
    favourites = newest_favourites(recommender, user, items, _FAVOURITES_READ)
    strengths: dict[Key, dict[Key, float]] = {key: {} for key in keys}
    for favourite, owned in item_lists(recommender, recommender.model, favourites).items():
        # As in the engine, a favourite is shared out over its list by squared score.
        total = sum(score**2 for score in owned.entries.scores)
        for key, (_, score) in owned.ranking(Source.SIMILAR).items():
            if key in strengths and score:
                strengths[key][favourite] = score**2 / total
    unexplained = [key for key, found in strengths.items() if not found]
    if unexplained and favourites:
        for key, counts in _shared_with_fans(recommender, user, unexplained, favourites).items():
            strengths[key].update(counts)
    named = {key: _strongest(found) for key, found in strengths.items()}
    loaded = load(items, {favourite for found in named.values() for favourite in found})
    return {key: [loaded[f] for f in found if f in loaded] for key, found in named.items()}


def _shared_with_fans(
    recommender: Recommender, user: Any, keys: Sequence[Key], favourites: Sequence[Key]
) -> dict[Key, Counter[Key]]:
    """For each item, how many of its fans also have each of the favourites."""
    rows = recommender.fans.querysets()[0]
    sharing = rows.filter(KeyIn("item_key", favourites))
    fans = rows.filter(KeyIn("item_key", keys), actor_key__in=sharing.values("actor_key"))
    fans = fans.annotate(place=Window(RowNumber(), partition_by="item_key", order_by="actor_key"))
    items_of: defaultdict[Key, set[Key]] = defaultdict(set)
    for key, fan in fans.filter(place__lte=_FANS_READ).values_list("item_key", "actor_key"):
        if fan != key_of(user):
            items_of[fan].add(key)
    counts: defaultdict[Key, Counter[Key]] = defaultdict(Counter)
    shared = sharing.filter(KeyIn("actor_key", items_of)).values_list("item_key", "actor_key")
    for favourite, fan in set(shared):
        for key in items_of[fan]:
            counts[key][favourite] += 1
    return counts


def _strongest(strengths: Mapping[Key, float]) -> list[Key]:
    best = sorted(strengths, key=lambda key: (-strengths[key], key))[:_NAMED]
    return [key for key in best if strengths[key] >= _WEAKEST_NAMED * strengths[best[0]]]

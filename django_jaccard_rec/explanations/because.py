"""Which of a user's favourites, or of the items in a history, an item is recommended for."""

from collections.abc import Mapping, Sequence
from typing import Any

from django.db.models import QuerySet

from django_jaccard_rec.db.by_key import load, values_by_key
from django_jaccard_rec.db.keys import Key
from django_jaccard_rec.explanations.results import BasketExplanation, HistoryExplanation
from django_jaccard_rec.reading.following import FAVOURITES_READ
from django_jaccard_rec.reading.history import fading_of
from django_jaccard_rec.reading.interactions import newest_keys
from django_jaccard_rec.reading.stored import item_lists
from django_jaccard_rec.reading.support import by_entry, support
from django_jaccard_rec.recommenders import Recommender
from django_jaccard_rec.recommenders.visibility import visible

_NAMED = 3
# An item is named only if it has this share of the strongest one's strength.
_WEAKEST_NAMED = 0.5


def because_of(recommender: Recommender, user: Any, keys: Sequence[Key]) -> dict[Key, list[Any]]:
    """For each item, the visible favourites that speak most for it, in constant queries."""
    items = visible(recommender, user)
    favourites = newest_keys(recommender.fans, user, FAVOURITES_READ, items)
    return _strongest(items, support(recommender, user, keys, favourites))


def explain_history(
    recommender: Recommender, history: Sequence[Key], user: Any, items: Sequence[Any]
) -> None:
    """Set `rec_explanation` on what `recommended_from` gave for these keys."""
    if not items:
        return
    shown = visible(recommender, user)
    seen, fading = values_by_key(shown, history), fading_of(recommender)
    newest = [key for key in reversed(history) if key in seen]
    weights = {key: fading**step for step, key in enumerate(newest)}
    lists = item_lists(recommender, recommender.model, newest)
    weighed = {key: [(k, s * weights[key]) for k, s in lists[key].unblocked()] for key in newest}
    because = _strongest(shown, by_entry(weighed, [item.pk for item in items]))
    has_views = any(feature.reads_views for feature in recommender.features)
    made = HistoryExplanation if has_views or has_readers(recommender) else BasketExplanation
    for item in items:
        source, score = item.rec_source, item.rec_score
        item.rec_explanation = made(source=source, score=score, because=tuple(because[item.pk]))


def has_readers(recommender: Recommender) -> bool:
    """Whether reasons may speak of reading: not where items are bought or put in groups."""
    has_groups = any(feature.reads_groups for feature in recommender.features)
    return not (has_groups or recommender.fans.verb)


def _strongest(
    items: QuerySet[Any], strengths: Mapping[Key, Mapping[Key, float]]
) -> dict[Key, list[Any]]:
    named = {}
    for key, found in strengths.items():
        best = sorted(sorted(found), key=found.__getitem__, reverse=True)[:_NAMED]
        named[key] = [each for each in best if found[each] >= _WEAKEST_NAMED * found[best[0]]]
    loaded = load(items, {each for best in named.values() for each in best})
    return {key: [loaded[each] for each in best if each in loaded] for key, best in named.items()}

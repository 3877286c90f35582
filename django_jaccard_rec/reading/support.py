"""Which of a user's favourites speak for an item."""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Mapping
from typing import Any

from django.contrib.auth import get_user_model
from django.db.models import Q, Window
from django.db.models.functions import RowNumber

from django_jaccard_rec.db.by_key import load
from django_jaccard_rec.db.keys import Key, KeyIn, key_of
from django_jaccard_rec.reading.stored import OwnedList, item_lists
from django_jaccard_rec.recommenders import Recommender

_FANS_READ = 50


def support(
    recommender: Recommender, user: Any, keys: Collection[Key], favourites: Collection[Key]
) -> dict[Key, dict[Key, float]]:
    """For each item, how strongly each of the favourites leads to it. Comparable within an item.

    That is its share of the favourite's related list or, if no such list holds it, how many other
    people have both.
    """
    lists = item_lists(recommender, recommender.model, favourites)
    found = by_entry({favourite: _shares(owned) for favourite, owned in lists.items()}, keys)
    unsupported = [key for key, strengths in found.items() if not strengths]
    if unsupported and favourites:
        fewest = recommender.scoring.min_people
        for (key, favourite), people in _pairs(recommender, user, unsupported, favourites).items():
            if people >= fewest:
                found[key][favourite] = people
    return found


def by_entry(
    lists: Mapping[Key, Iterable[tuple[Key, float]]], keys: Collection[Key]
) -> dict[Key, dict[Key, float]]:
    """For each of `keys`, its number in each of the lists that holds it, by the list's owner."""
    found: dict[Key, dict[Key, float]] = {key: {} for key in keys}
    for owner, pairs in lists.items():
        for key, number in pairs:
            if number and key in found:
                found[key][owner] = number
    return found


def _shares(owned: OwnedList) -> list[tuple[Key, float]]:
    """A favourite is shared out over its list by squared score."""
    total = sum(score**2 for score in owned.entries.scores) or 1
    return [(key, score**2 / total) for key, score in owned.unblocked()]


def _pairs(
    recommender: Recommender, user: Any, keys: Collection[Key], favourites: Collection[Key]
) -> Counter[tuple[Key, Key]]:
    """How many of some active fans of each item also have each of the favourites."""
    parts = recommender.fans.querysets()
    sharing = [rows.filter(KeyIn("item_key", favourites)) for rows in parts]
    shares = Q(*[("actor_key__in", rows.values("actor_key")) for rows in sharing], _connector=Q.OR)
    place = Window(RowNumber(), partition_by="item_key", order_by="-sequence")
    items_of: defaultdict[Key, set[Key]] = defaultdict(set)
    for rows in parts:
        rows = rows.filter(KeyIn("item_key", keys), shares).exclude(actor_key=key_of(user))
        rows = rows.annotate(rec_place=place).filter(rec_place__lte=_FANS_READ)
        for key, fan in rows.values_list("item_key", "actor_key"):
            items_of[fan].add(key)
    fans = active_users(items_of)
    shared = {
        pair
        for rows in (sharing if fans else ())
        for pair in rows.filter(KeyIn("actor_key", fans)).values_list("item_key", "actor_key")
    }
    return Counter((key, favourite) for favourite, fan in shared for key in items_of[fan])


def active_users(keys: Collection[Key]) -> dict[Key, Any]:
    users = load(get_user_model()._default_manager.all(), keys)
    # Tested here, since a user model's `is_active` need not be a column.
    return {key: user for key, user in users.items() if user.is_active}

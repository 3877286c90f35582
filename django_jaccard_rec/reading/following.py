"""Bringing a user's stored list up to date with the favourites added and removed since its run."""

from collections.abc import Sequence
from itertools import takewhile

from django_jaccard_rec.db.by_key import values_by_key
from django_jaccard_rec.db.keys import Key, key_kind
from django_jaccard_rec.reading.combining import combined
from django_jaccard_rec.reading.instances import Ranking, Source
from django_jaccard_rec.reading.interactions import chosen_by
from django_jaccard_rec.reading.reader import Reader
from django_jaccard_rec.reading.stored import OwnedList, item_lists
from django_jaccard_rec.reading.support import support

FAVOURITES_READ = 200  # As many as a stored list's evidence names.
_NEWEST_LISTS = 20
_FADING = 0.9
# However many favourites are older, the new ones get at least this share of the places.
_LEAST_SHARE = 1 / 3


def up_to_date(reader: Reader, owned: OwnedList, favourites: Sequence[Key]) -> Ranking:
    """The stored ranking as it stands for `favourites`, the user's newest, newest first."""
    ranking = owned.ranking(Source.RECOMMENDED)
    pins = {key: ranking.pop(key) for key in owned.pins}
    if not (favourites and ranking):
        return pins
    recommender, evidence = reader.recommender, owned.entries.evidence
    if not evidence:
        # Nothing tells what it was computed from, so every entry must find a reason.
        return pins | _supported(reader, ranking, favourites, set())
    basis = set(key_kind(recommender.model).unpack(evidence))
    removed = basis.difference(favourites)
    if removed and len(favourites) == FAVOURITES_READ:
        removed -= chosen_by(recommender.fans, reader.user, removed)
    if removed:
        ranking = _supported(reader, ranking, basis.union(favourites) - removed, removed)
    added = [key for key in favourites if key not in basis]
    if len(basis) >= FAVOURITES_READ:
        added = list(takewhile(lambda key: key not in basis, favourites))  # The others are old.
    if added and recommender.refill and (added := _shown(reader, added)):
        share = max(_LEAST_SHARE, 2 * len(added) / (2 * len(added) + len(basis - removed)))
        ranking = _interleaved(_like(reader, added), ranking, share)
    return pins | {key: entry for key, entry in ranking.items() if key not in pins}


def like_favourites(reader: Reader, favourites: Sequence[Key]) -> Ranking:
    """The related lists of the newest favourites that the reader may see, as one."""
    return _like(reader, _shown(reader, favourites))


def _shown(reader: Reader, keys: Sequence[Key]) -> list[Key]:
    shown = values_by_key(reader.shown, keys)
    return [key for key in keys if key in shown]


def _like(reader: Reader, keys: Sequence[Key]) -> Ranking:
    lists = item_lists(reader.recommender, reader.recommender.model, keys[:_NEWEST_LISTS])
    return combined(lists, _FADING, Source.LIKE_FAVOURITES)


def _supported(
    reader: Reader, ranking: Ranking, kept: Sequence[Key] | set[Key], removed: set[Key]
) -> Ranking:
    """The entries that the kept favourites lead to more than the removed ones did, best first."""
    standing = {}
    for key, found in support(reader.recommender, reader.user, ranking, {*kept, *removed}).items():
        lost = sum(strength for favourite, strength in found.items() if favourite in removed)
        if found and (share := 1 - lost / sum(found.values())) >= _LEAST_SHARE:
            standing[key] = share * ranking[key][1]
    return {key: ranking[key] for key in sorted(standing, key=standing.__getitem__, reverse=True)}


def _interleaved(new: Ranking, stored: Ranking, share: float) -> Ranking:
    """The scores of the two are on different scales, so `new` takes `share` of the places."""
    places = {key: (place + 0.5) * share for place, key in enumerate(stored)}
    for place, key in enumerate(new):
        places[key] = min(place * (1 - share), places.get(key, len(new)))
    entries = new | stored
    return {key: entries[key] for key in sorted(places, key=places.__getitem__)}

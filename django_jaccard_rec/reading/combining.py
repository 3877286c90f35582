"""Rankings made from the related lists of several items."""

from collections.abc import Iterable, Mapping
from itertools import chain, islice

from django_jaccard_rec.db.keys import Key
from django_jaccard_rec.reading.instances import Ranking, Source
from django_jaccard_rec.reading.reader import Draft, Reader
from django_jaccard_rec.reading.stored import OwnedList, item_lists

_MOST_FOLLOWED = 50


def combined(
    lists: Mapping[Key, OwnedList], fading: float, source: Source, most: int | None = None
) -> Ranking:
    """The lists of some items as one, by mean score, without those items.

    Each list weighs `fading` times the one before it. A pin in any of them comes first, and a
    block in any leaves the item out. Entries after the first `most` may be left out too.
    """
    weights = [fading**step for step in range(len(lists))]
    whole = sum(weights)
    totals = _totals(zip(lists.values(), [weight / whole for weight in weights], strict=True))
    # What was pinned beside a favourite was not pinned for this user, so it loses that name.
    pinned = Source.PINNED if source is Source.SIMILAR else source
    keys = dict.fromkeys(key for owned in lists.values() for key in owned.pins)
    pins = {key: (pinned, totals.pop(key, 0.0)) for key in keys}
    for key in chain(lists, *(owned.blocks for owned in lists.values())):
        totals.pop(key, None)
        pins.pop(key, None)
    if most and most < len(totals):
        least = sorted(totals.values())[-most]
        totals = {key: total for key, total in totals.items() if total >= least}
    return pins | _ranked(totals, source)


def refill(reader: Reader, lists: Iterable[tuple[Draft, Ranking]]) -> None:
    """Replace the entries that the reader cannot be shown with those of their own lists.

    A list that is short because little is alike stays short. The queries are constant.
    """
    recommender, short = reader.recommender, []
    for draft, ranking in lists:
        if reader.is_short(draft):
            scored = {key: score for key, (_, score) in ranking.items() if score}
            if lost := len(scored.keys() - {item.pk for item in draft.found}):
                via = dict(islice(scored.items(), _MOST_FOLLOWED))
                short.append((draft, via, len(draft.found) + lost))
    if not short:
        return
    stored = item_lists(recommender, recommender.model, {k for _, via, _ in short for k in via})
    further = []
    for draft, via, _ in short:
        weighed = [(stored[key], score / len(via)) for key, score in via.items()]
        further.append((draft, _ranked(_totals(weighed), Source.INDIRECT)))
    reader.fill_from_many(further)
    for draft, _, length in short:
        del draft.found[length:]


def _totals(lists: Iterable[tuple[OwnedList, float]]) -> dict[Key, float]:
    totals: dict[Key, float] = {}
    total_of = totals.get
    for owned, weight in lists:
        for key, score in owned.unblocked():
            totals[key] = total_of(key, 0.0) + weight * score
    return totals


def _ranked(totals: Mapping[Key, float], source: Source) -> Ranking:
    # Sorted twice, so that ties fall by key.
    best = sorted(sorted(totals), key=totals.__getitem__, reverse=True)
    return {key: (source, totals[key]) for key in best}

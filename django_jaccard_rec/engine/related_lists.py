"""Related lists as recommendations use them: computed when first needed, and read backwards."""

from collections.abc import Callable
from functools import cache

import numpy as np

from django_jaccard_rec.engine.blending import RelatedSpace
from django_jaccard_rec.engine.jit import kernel
from django_jaccard_rec.engine.ranking import NOBODY, Lists
from django_jaccard_rec.engine.sets import Array
from django_jaccard_rec.engine.voting import PRECISION, RelatedTable, VotingData


class RelatedLists:
    """`space` is called at most once, and only if a list is needed that `table` lacks."""

    def __init__(
        self, space: Callable[[], RelatedSpace], table: RelatedTable, threads: int
    ) -> None:
        self._space, self._table, self._threads = cache(space), table, threads

    @classmethod
    def blank(
        cls, space: Callable[[], RelatedSpace], count: int, length: int, threads: int
    ) -> RelatedLists:
        return cls(space, RelatedTable.for_items(np.arange(0), count, length), threads)

    @property
    def has_room_for_all(self) -> bool:
        """If so, `of` gives every item's list whichever are asked for."""
        return len(self._table.rows) == len(self._table.lines)

    def of(self, items: Array) -> RelatedTable:
        """A table that has at least the lists of these items, which may repeat."""
        self._table.make_room(items)
        if self._table.missing.any():
            self._space().fill(self._table, self._threads)
        return self._table


def reconsidered(
    shortlist: Lists,
    voting: VotingData,
    related: RelatedTable,
    weight: float,
    length: int,
    own: Array,
) -> Lists:
    """The best of a shortlist, once each item gains by the favourites in its own related list.

    `weight` is the gain's share of the score. `own` is by thing, and all zero between calls.
    """
    gains = np.zeros_like(shortlist.scores)
    _look_back(shortlist, voting, related, own, gains)
    highest = gains.max(axis=1, keepdims=True)
    gains *= weight / np.where(highest, highest, 1)
    kept = (1 - weight) * shortlist.scores
    scores = np.rint((kept + gains) * PRECISION) / PRECISION
    best = np.arange(len(scores))[:, None], np.lexsort((shortlist.rows, -scores))[:, :length]
    scores, parts = scores[best], shortlist.shares[best] * kept[best][:, :, None]
    parts[:, :, 1] += 65535 * gains[best]
    shares = np.ceil(parts / np.where(scores, scores, 1)[:, :, None]).clip(max=65535)
    rows = np.where(scores, shortlist.rows[best], NOBODY)
    return Lists(shortlist.owners, rows, scores, shares.astype(np.uint16))


@kernel
def _look_back(
    shortlist: Lists, voting: VotingData, related: RelatedTable, own: Array, gains: Array
) -> None:
    things, (starts, favourites) = voting.same.things, voting.own
    for line in range(len(shortlist.owners)):
        user = shortlist.owners[line]
        for at in range(starts[user], starts[user + 1]):
            own[things[favourites[at]]] += voting.own_scales[at]
        for place in range(shortlist.rows.shape[1]):
            item = shortlist.rows[line, place]
            if item == NOBODY:
                break
            theirs, total, shared = related.lines[item], 0.0, 0.0
            for at in range(related.rows.shape[1]):
                other, score = related.rows[theirs, at], related.scores[theirs, at]
                total += score * score
                shared += score * score * own[things[other] if voting.same.any_grouped else other]
            if shared:
                gains[line, place] = shared / total * voting.appeal[things[item]] ** 2
        for at in range(starts[user], starts[user + 1]):
            own[things[favourites[at]]] = 0

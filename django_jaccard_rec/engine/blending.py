"""One related list from what items have in common and where visits or orders lead."""

import threading
from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

import numpy as np

from django_jaccard_rec.engine.items import ItemSpace
from django_jaccard_rec.engine.jit import kernel
from django_jaccard_rec.engine.next_items import NextItems
from django_jaccard_rec.engine.ranking import NOBODY, Candidates, Lists
from django_jaccard_rec.engine.same_items import SameItems
from django_jaccard_rec.engine.sets import Array
from django_jaccard_rec.engine.voting import RelatedTable
from django_jaccard_rec.scoring import Scoring

# With this many groups behind an item, they have half their full weight in its list.
_HALF_TRUSTED = 30


class NextFeature(NamedTuple):
    part: int
    weight: float  # Against 1 for all the other features together.
    items: NextItems


class RelatedSpace:
    """An item's score is a weighted mean, in which behaviour weighs more as it accumulates."""

    def __init__(
        self, content: ItemSpace, features: Sequence[NextFeature], same: SameItems, scoring: Scoring
    ) -> None:
        self.content, self._same, self._min_score = content, same, scoring.min_score
        self._features = [each for each in features if each.items.support.any()]
        self._weights = []
        for _, weight, items in self._features:
            support = items.support[same.things]
            self._weights.append(weight * support / (support + _HALF_TRUSTED))

    def evidence(self, lists: Lists) -> Sequence[bytes] | None:
        return self.content.evidence(lists)

    def lists_entered(self, changed: Array, lowest_scores: Array) -> Array:
        return self.content.lists_entered(changed, lowest_scores * (1 + sum(self._weights)))

    def related[Result](
        self,
        owners: Array,
        length: int,
        threads: int,
        finish: Callable[[Lists], Result],
        *,
        with_shares: bool = True,
    ) -> Iterator[Result]:
        """The owners' lists, in batches, each passed through `finish` on its thread."""
        if not self._features:
            return self.content.related(owners, length, threads, finish, with_shares=with_shares)
        steps = [each.items.steps_from(owners, threads) for each in self._features]
        count, parts = len(self._same.things), self.content.parts if with_shares else 0
        local = threading.local()

        def blend(alike: Lists) -> Result:
            if not hasattr(local, "scratch"):
                local.scratch = Candidates.for_rows(count), np.full(count, NOBODY, np.int32)
            found, places = local.scratch
            following = [
                feature.items.lists(own_steps, alike.owners, length, found)
                for feature, own_steps in zip(self._features, steps, strict=True)
            ]
            return finish(self._blended(alike, following, parts, places))

        return self.content.related(owners, length, threads, blend, with_shares=False)

    def _blended(self, alike: Lists, following: list[Lists], parts: int, places: Array) -> Lists:
        """An item in none of these lists has no behaviour, and less content than `alike`."""
        owners, length = alike.owners, alike.rows.shape[1]
        width = length + sum(each.rows.shape[1] for each in following)
        every = Lists.empty(owners, width, self.content.parts)
        every.rows[:, :length] = alike.rows
        whole = 1 + sum(weights[owners, None] for weights in self._weights)
        behaviour = np.zeros((len(following), *every.rows.shape))
        for lists, weights, values in zip(following, self._weights, behaviour, strict=True):
            _gather(lists, self._same.things, places, every.rows, values)
            values *= weights[owners, None] / whole
        self.content.score_pairs(every)
        content = every.scores / whole
        scores = content + behaviour.sum(axis=0)
        # So that an item loses no entry of its content merely by having visits.
        scores[scores * whole < self._min_score] = 0
        # Stable, so that items that tie by content keep the order which that gave them.
        best = np.arange(len(owners))[:, None], (-scores).argsort(kind="stable")[:, :length]
        scores = scores[best]
        split = every.shares[best][:, :, :parts] * content[best][:, :, None]
        for feature, values in zip(self._features, behaviour, strict=True) if parts else ():
            split[:, :, feature.part] = 65535 * values[best]
        shares = np.ceil(split / np.where(scores, scores, np.inf)[:, :, None]).clip(max=65535)
        rows = np.where(scores, every.rows[best], NOBODY)
        return Lists(owners, rows, scores, shares.astype(np.uint16))

    def fill(self, table: RelatedTable, threads: int) -> None:
        """Compute the lists that the table still lacks."""
        owners, length = np.flatnonzero(table.missing), table.rows.shape[1]
        if len(owners):
            for lists in self.related(owners, length, threads, lambda of: of, with_shares=False):
                table.keep(lists)


@kernel
def _gather(lists: Lists, things: Array, places: Array, rows: Array, values: Array) -> None:
    """Add each list's things to a line of `rows` unless there, and put their scores beside them."""
    for line in range(len(rows)):
        filled = 0
        while rows[line, filled] != NOBODY:
            places[things[rows[line, filled]]] = filled
            filled += 1
        for at in range(lists.rows.shape[1]):
            item = lists.rows[line, at]
            if item == NOBODY:
                break
            place = places[things[item]]
            if place == NOBODY:
                place, rows[line, filled] = filled, item
                filled += 1
            values[line, place] = lists.scores[line, at]
        for place in range(filled):
            places[things[rows[line, place]]] = NOBODY

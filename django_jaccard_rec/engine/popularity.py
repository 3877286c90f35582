"""How many people have each thing, over all sources of behaviour."""

from collections.abc import Iterator, Sequence
from itertools import chain, pairwise
from math import inf

import numpy as np

from django_jaccard_rec.engine.histories import DAY, Histories
from django_jaccard_rec.engine.jit import kernel
from django_jaccard_rec.engine.sets import Array
from django_jaccard_rec.scoring import Scoring


class Popularity:
    """Each source needs `min_people` of its own, since one person can be in all of them."""

    def __init__(self, sources: Sequence[Histories], count: int, scoring: Scoring) -> None:
        self._count, self._fewest, self._half_life = count, scoring.min_people, scoring.half_life
        self._sources = [(each, each.holders(count, self._fewest)) for each in sources]

    def people(self) -> Array:
        people: Array = np.sum([holders for _, holders in self._sources], axis=0)
        return people

    def scores(self) -> Array:
        """The people, each faded by their age at the time of the newest."""
        newest = max(each.times.max(initial=0) for each, _ in self._sources)
        scores = np.zeros(self._count)
        for each, holders in self._sources:
            weights = each.faded((holders > 0).astype(float), newest, self._half_life or inf)
            scores += np.bincount(each.sets.members, weights, self._count)
        return scores

    def within(self, windows: Sequence[int], now: int) -> Iterator[tuple[int, Array]]:
        """For each number of days before `now`, the people of those days.

        A window is left out if the next shorter one has the very same.
        """
        counts = chain(self._by_window(windows, now), [(0, np.zeros(self._count))])
        for (days, people), (_, shorter) in pairwise(counts):
            if (people != shorter).any():
                yield days, people

    def _by_window(self, windows: Sequence[int], now: int) -> Iterator[tuple[int, Array]]:
        recent = [(each.sets.members, each.times, holders) for each, holders in self._sources]
        for days in sorted(windows, reverse=True):
            for at, (things, times, _) in enumerate(recent):
                if not (inside := times >= now - days * DAY).all():
                    holders = np.bincount(things[inside], minlength=self._count)
                    recent[at] = things[inside], times[inside], holders * (holders >= self._fewest)
            yield days, np.sum([holders for *_, holders in recent], axis=0)

    def backed_at(self) -> Array:
        """The latest time since which a thing has had enough people in one source, or 0."""
        backed = np.zeros(self._count, np.int64)
        for each, holders in self._sources:
            things = np.flatnonzero(holders)
            lines, newest = (
                (holders > 0).cumsum() * (holders > 0),
                np.zeros((len(things) + 1, self._fewest), np.int64),
            )
            _keep_newest(each.sets.members, each.times, lines, newest)
            backed[things] = np.maximum(backed[things], newest[1:, -1])
        return backed


@kernel
def _keep_newest(things: Array, times: Array, lines: Array, newest: Array) -> None:
    """Fill each thing's line with its latest times, in falling order."""
    for at in range(len(things) - 1, -1, -1):
        line, place = lines[things[at]], newest.shape[1] - 1
        if times[at] > newest[line, place]:
            while place and times[at] > newest[line, place - 1]:
                newest[line, place] = newest[line, place - 1]
                place -= 1
            newest[line, place] = times[at]

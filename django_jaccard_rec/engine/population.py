"""The items as a whole: who is compared with whom, and how rare that makes a term."""

import numpy as np

from django_jaccard_rec.engine.jit import kernel
from django_jaccard_rec.engine.sets import Array, Sets, starts_for


class Population:
    """`partitions` numbers each item's partition, and `groups` its group, or is -1 for none."""

    def __init__(self, partitions: Array, groups: Array | None) -> None:
        self.partitions = partitions.astype(np.int32, copy=False)
        self.sizes = np.bincount(partitions, minlength=1)
        self.groups: Array | None = None
        self._things = self._order = np.arange(len(partitions), dtype=np.int32)
        if groups is not None and (groups >= 0).any():
            alone = groups.max() + 1 + self._order
            self.groups = np.where(groups < 0, alone, groups).astype(np.int32)
            self._things = number_pairs(self.partitions, self.groups)
            self._order = self._things.argsort().astype(np.int32)

    def scoped(self, sets: Sets) -> Sets:
        """A term becomes a different term in each partition, so partitions never meet."""
        if len(self.sizes) == 1:
            return sets
        partitions = self.partitions.repeat(sets.lengths())
        return Sets(sets.starts, number_pairs(partitions, sets.members))

    def holders(self, sets: Sets) -> tuple[Array, Array]:
        """By scoped term: how many items have it, a group counting once, and one of those items.

        Members may repeat, and negative ones are passed over.
        """
        tallies = np.zeros((sets.width, 2), np.int32)
        _count_holders(sets, self._order, self._things, tallies)
        return tallies[:, 0], tallies[:, 1]

    def size_around(self, rows: Array) -> Array:
        """How many items the partition of each has."""
        if len(self.sizes) == 1:
            return np.broadcast_to(self.sizes, len(rows))
        sizes: Array = self.sizes[self.partitions[rows]]
        return sizes

    def take(self, rows: Array) -> Population:
        return Population(self.partitions[rows], None if self.groups is None else self.groups[rows])

    def with_groups(self, rows: Array) -> Array:
        """These rows and those that count as one with any of them, ascending."""
        return np.flatnonzero(np.isin(self._things, self._things[rows]))

    def group_hashes(self, hashes: Array) -> Array:
        """By row, the sum of the hashes of all that count as one with it."""
        sums = np.zeros_like(hashes)
        np.add.at(sums, self._things, hashes)
        return sums[self._things]


def rareness(holders: Array, out_of: Array) -> Array:
    rare: Array = np.log1p(out_of / np.maximum(holders, 1))
    return rare


@kernel
def _count_holders(sets: Sets, order: Array, things: Array, tallies: Array) -> None:
    """A term's tally is its count, and the first row of the last group that had it."""
    leader = 0
    for turn, row in enumerate(order):
        if turn == 0 or things[row] != things[leader]:
            leader = row
        for at in range(np.uint64(sets.starts[row]), np.uint64(sets.starts[row + 1])):
            if sets.members[at] >= 0:
                term = np.uint32(sets.members[at])
                tallies[term, 0] += (tallies[term, 1] != leader) | (tallies[term, 0] == 0)
                tallies[term, 1] = leader


def number_pairs(firsts: Array, seconds: Array) -> Array:
    """The same number from 0 up for equal pairs, or -1 where either side is negative."""
    counts = np.zeros(firsts.max(initial=0) + 1, np.int64)
    _count_firsts(firsts, seconds, counts)
    starts, numbers = starts_for(counts), np.empty(len(firsts), np.int32)
    known = np.full(seconds.max(initial=0) + 1, -1, np.int32)
    _number_pairs(
        firsts, seconds, Sets(starts, np.empty(starts[-1], np.int32)), counts, known, numbers
    )
    return numbers


@kernel
def _count_firsts(firsts: Array, seconds: Array, counts: Array) -> None:
    for at in range(len(firsts)):
        counts[np.uint32(max(firsts[at], 0))] += (firsts[at] | seconds[at]) >= 0


@kernel
def _number_pairs(
    firsts: Array, seconds: Array, by_first: Sets, places: Array, known: Array, out: Array
) -> None:
    """A counting sort by the first side, which needs far less memory than a hash table."""
    starts, listed = by_first
    for first in range(len(places)):
        places[first] = starts[first]
    for at in range(len(firsts)):
        if (firsts[at] | seconds[at]) >= 0:
            listed[places[firsts[at]]] = seconds[at]
            places[firsts[at]] += 1
    count = 0
    for first in range(len(places)):
        places[first], lowest = starts[first], count
        for at in range(starts[first], starts[first + 1]):
            second = np.uint32(listed[at])
            is_new = known[second] < lowest
            listed[at] = known[second] = count if is_new else known[second]
            count += is_new
    for at in range(len(firsts)):
        out[at] = -1
        if (firsts[at] | seconds[at]) >= 0:
            out[at] = listed[places[firsts[at]]]
            places[firsts[at]] += 1

"""Many sets of small integers, in compressed sparse rows."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from django_jaccard_rec.engine.jit import kernel

Array = NDArray[Any]


class Sets(NamedTuple):
    """Set `row` is `members[starts[row]:starts[row + 1]]`: ascending, if built from pairs."""

    starts: Array
    members: Array

    @classmethod
    def empty(cls, row_count: int) -> Sets:
        return cls(np.zeros(row_count + 1, np.int64), np.empty(0, np.int32))

    @classmethod
    def from_pairs(cls, rows: Array, members: Array, row_count: int) -> Sets:
        """Pairs may come in any order, and repeat."""
        packed = rows.astype(np.int64)
        packed <<= 32
        packed |= members
        packed.sort()
        repeats = packed[1:] == packed[:-1]
        if repeats.any():
            packed = packed[np.concatenate(([True], ~repeats))]
        starts = packed.searchsorted(np.arange(row_count + 1, dtype=np.int64) << 32)
        return cls(starts, packed.astype(np.int32))

    @classmethod
    def unfilled(cls, lengths: Array) -> Sets:
        starts = starts_for(lengths)
        return cls(starts, np.empty(starts[-1], np.int32))

    @classmethod
    def stacked(cls, parts: Sequence[Sets]) -> Sets:
        """The sets of each part, one after another."""
        if len(parts) == 1:
            return parts[0]
        lengths = np.concatenate([part.lengths() for part in parts])
        return cls(starts_for(lengths), np.concatenate([part.members for part in parts]))

    @property
    def row_count(self) -> int:
        return len(self.starts) - 1

    @property
    def width(self) -> int:
        """One more than the largest member."""
        return int(self.members.max(initial=-1)) + 1

    @property
    def filled(self) -> int:
        """How many sets have any member."""
        return int(np.count_nonzero(self.lengths()))

    def lengths(self) -> Array:
        return np.diff(self.starts)

    def rows(self) -> Array:
        """The row of each member."""
        return np.repeat(np.arange(self.row_count, dtype=np.int32), self.lengths())

    def of(self, row: int) -> Array:
        return self.members[self.starts[row] : self.starts[row + 1]]

    def pair_numbers(self) -> Array:
        """Row and member in one int64 each, ascending."""
        numbers: Array = self.rows().astype(np.int64) << 32 | self.members
        return numbers

    def sums(self, values: Array) -> Array:
        """For each set, the sum of `values[member]`: as hashes if uint64, or else as floats."""
        values = values if values.dtype == np.uint64 else values.astype(float, copy=False)
        sums = np.zeros(self.row_count, values.dtype)
        _add_up(self, values, sums)
        return sums

    def count_from(self, first: int) -> Array:
        """For each set, how many members are `first` or larger."""
        return self.sums(np.arange(self.width) >= first).astype(np.int64)

    def transpose(self, row_count: int) -> Sets:
        holders = Sets.unfilled(np.bincount(self.members, minlength=row_count))
        list_holders(self, holders.starts.copy(), holders.members)
        return holders

    def take(self, rows: Array) -> Sets:
        """The given sets, in that order."""
        taken = Sets.unfilled(self.lengths()[rows])
        _copy_rows(self, rows.astype(np.int64, copy=False), taken.members)
        return taken

    def keep(self, wanted: Array) -> Sets:
        """Only the members where `wanted`, which has one element per member."""
        kept = Sets(np.zeros_like(self.starts), np.empty(np.count_nonzero(wanted) + 1, np.int32))
        _copy_wanted(self, wanted, kept)
        return Sets(kept.starts, kept.members[:-1])

    def keep_last(self, limit: int | None) -> Sets:
        """At most the `limit` largest members of each set."""
        lengths = self.lengths()
        if limit is None or lengths.max(initial=0) <= limit:
            return self
        return self.keep(np.arange(len(self.members)) >= (self.starts[1:] - limit).repeat(lengths))

    def union(self, rows: Array) -> Array:
        """The members of the given sets, ascending."""
        return np.flatnonzero(np.bincount(self.take(rows).members))


def starts_for(lengths: Array) -> Array:
    starts = np.zeros(len(lengths) + 1, np.int64)
    lengths.cumsum(dtype=np.int64, out=starts[1:])
    return starts


@kernel
def list_holders(sets: Sets, places: Array, out: Array) -> None:
    """Write the rows that hold each member to `out`, ascending, from `places[member]` on."""
    for row in range(len(sets.starts) - 1):
        for at in range(np.uint64(sets.starts[row]), np.uint64(sets.starts[row + 1])):
            member = np.uint32(sets.members[at])
            out[np.uint64(places[member])] = row
            places[member] += 1


@kernel
def _add_up(sets: Sets, values: Array, out: Array) -> None:
    for row in range(len(out)):
        total = out[row]
        for at in range(np.uint64(sets.starts[row]), np.uint64(sets.starts[row + 1])):
            total += values[np.uint32(sets.members[at])]
        out[row] = total


@kernel
def _copy_wanted(sets: Sets, wanted: Array, out: Sets) -> None:
    filled = np.uint64(0)
    for row in range(len(sets.starts) - 1):
        for at in range(np.uint64(sets.starts[row]), np.uint64(sets.starts[row + 1])):
            out.members[filled] = sets.members[at]
            filled += np.uint64(wanted[at])
        out.starts[row + 1] = filled


@kernel
def _copy_rows(sets: Sets, rows: Array, out: Array) -> None:
    filled = np.uint64(0)
    for row in rows:
        for at in range(np.uint64(sets.starts[row]), np.uint64(sets.starts[row + 1])):
            out[filled] = sets.members[at]
            filled += np.uint64(1)

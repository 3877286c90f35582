"""Terms that an item can have more or less of, such as the words of a long text."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from django_jaccard_rec.engine.jit import kernel
from django_jaccard_rec.engine.sets import Array, Sets

ONCE = 16  # The value of a term that occurs once. Values are whole numbers, so sums stay exact.


class Counted(NamedTuple):
    sets: Sets
    values: Array  # Beside each member, as uint8.

    @classmethod
    def empty(cls, row_count: int) -> Counted:
        return cls(Sets.empty(row_count), np.empty(0, np.uint8))

    @classmethod
    def stacked(cls, parts: Sequence[Counted]) -> Counted:
        sets, values = zip(*parts, strict=True)
        return cls(Sets.stacked(sets), np.concatenate(values))

    def keep(self, wanted: Array) -> Counted:
        return Counted(self.sets.keep(wanted), self.values[wanted])

    def transpose(self, row_count: int) -> Counted:
        holders = Sets.unfilled(np.bincount(self.sets.members, minlength=row_count))
        out = Counted(holders, np.empty_like(self.values))
        if len(self.values):
            _list_holders(self, holders.starts.copy(), out)
        return out


@kernel
def _list_holders(counted: Counted, places: Array, out: Counted) -> None:
    starts, members = counted.sets
    for row in range(len(starts) - 1):
        for at in range(np.uint64(starts[row]), np.uint64(starts[row + 1])):
            member = np.uint32(members[at])
            place = np.uint64(places[member])
            out.sets.members[place], out.values[place] = row, counted.values[at]
            places[member] += 1

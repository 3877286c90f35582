"""What each user, visit or order holds, in the order in which it happened."""

from typing import NamedTuple

import numpy as np

from django_jaccard_rec.engine.jit import kernel
from django_jaccard_rec.engine.ranking import NOBODY
from django_jaccard_rec.engine.same_items import SameItems
from django_jaccard_rec.engine.sets import Array, Sets, starts_for

DAY = 86_400_000
_OLDEST = 2**16 - 1
# However old, a favourite still counts for something.
_FAINTEST = 2.0**-20


class Histories(NamedTuple):
    sets: Sets  # Oldest first, and not ascending.
    times: Array  # Beside each member, in milliseconds. 0 where unknown.

    @classmethod
    def of(cls, actors: Array, items: Array, times: Array) -> Histories:
        """From interactions in the order of time. `actors` are numbered without gaps."""
        starts, positions = positions_by(actors, int(actors.max(initial=NOBODY)) + 1)
        return cls(Sets(starts, items[positions]), times[positions])

    def keep(self, wanted: Array) -> Histories:
        return self if wanted.all() else Histories(self.sets.keep(wanted), self.times[wanted])

    def between(self, first: int, end: int) -> Histories:
        starts = self.sets.starts[first : end + 1]
        span = slice(starts[0], starts[-1])
        return Histories(Sets(starts - starts[0], self.sets.members[span]), self.times[span])

    def newest(self, limit: int | None) -> Histories:
        lengths = self.sets.lengths()
        if limit is None or lengths.max(initial=0) <= limit:
            return self
        return self.keep(self.places() >= (lengths - limit).repeat(lengths))

    def places(self) -> Array:
        """Beside each member, how many come before it in its history."""
        starts = self.sets.starts[:-1].astype(np.int32).repeat(self.sets.lengths())
        places: Array = np.arange(len(starts), dtype=np.int32) - starts
        return places

    def distinct(self, *, at_first: bool) -> Histories:
        """Each item once, with its latest time, where it came first or else where it came last."""
        kept, times = np.ones(len(self.times), bool), self.times.copy()
        _drop_repeats(self.sets, at_first, np.full(self.sets.width, NOBODY), kept, times)
        return Histories(self.sets, times).keep(kept)

    def pooled(self, same: SameItems, *, at_first: bool = False) -> Histories:
        """With things in the place of items."""
        if not same.any_grouped:
            return self
        sets = Sets(self.sets.starts, same.things[self.sets.members])
        return Histories(sets, self.times).distinct(at_first=at_first)

    def holders(self, item_count: int, fewest: int) -> Array:
        """By item, how many have it, or 0 if that is less than `fewest`."""
        counts = np.bincount(self.sets.members, minlength=item_count)
        counts[counts < fewest] = 0
        return counts

    def among(self, holders: Array) -> Histories:
        """Only the items that have `holders`."""
        return self.keep((holders > 0)[self.sets.members])

    def last_times(self) -> Array:
        last, filled = np.zeros(self.sets.row_count, np.int64), self.sets.lengths() > 0
        last[filled] = np.maximum.reduceat(self.times, self.sets.starts[:-1][filled])
        return last

    def faded(self, values: Array, now: Array | int, half_life: float) -> Array:
        """Beside each member, its item's value, halved for each `half_life` days until `now`.

        `now` may be by row. Only whole days count, and an unknown time is no age.
        """
        nows, out = np.full(self.sets.row_count, now, np.int64), np.empty(len(self.times))
        oldest = np.clip((nows.max(initial=0) - self.times.min(initial=0)) // DAY, 0, _OLDEST)
        by_age = np.maximum(0.5 ** (np.arange(oldest + 1) / half_life), _FAINTEST)
        _fade(self, values, nows, by_age, out)
        return out


@kernel
def _fade(histories: Histories, values: Array, nows: Array, by_age: Array, out: Array) -> None:
    (starts, items), times = histories
    for row in range(len(nows)):
        for at in range(np.uint64(starts[row]), np.uint64(starts[row + 1])):
            days = (nows[row] - times[at]) // DAY if 0 != times[at] < nows[row] else 0
            fading = by_age[days if days < _OLDEST else _OLDEST]
            out[at] = values[np.uint32(items[at])] * fading


def rows_from(sets: Sets, rows: Array) -> Sets:
    return slices(sets.members, sets.starts[rows], sets.starts[rows + 1] - sets.starts[rows])


def slices(members: Array, starts: Array, lengths: Array) -> Sets:
    bounds = starts_for(lengths)
    return Sets(bounds, members[np.arange(bounds[-1]) + (starts - bounds[:-1]).repeat(lengths)])


def positions_by(values: Array, count: int) -> Sets:
    """For each number below `count`, where it stands among the values."""
    return Sets(np.arange(len(values) + 1), values).transpose(count)


def numbered(codes: Array) -> tuple[Array, Array]:
    """The distinct int64 codes in the order of their first appearance, and each code's number."""
    slots = np.full(1 << (len(codes) * 3 // 2).bit_length(), NOBODY, np.int32)
    distinct, numbers = np.empty_like(codes), np.empty(len(codes), np.int32)
    return distinct[: _number(codes, slots, distinct, numbers)].copy(), numbers


@kernel
def _number(codes: Array, slots: Array, distinct: Array, numbers: Array) -> int:
    """A hash table, since sorting ten million codes would take longer than all the rest."""
    count, last = 0, len(slots) - 1
    for at in range(len(codes)):
        mixed = np.uint64(codes[at]) * np.uint64(0x9E3779B97F4A7C15)
        slot = np.int64(mixed >> np.uint64(32)) & last
        while slots[slot] != NOBODY and distinct[slots[slot]] != codes[at]:
            slot = (slot + 1) & last
        if slots[slot] == NOBODY:
            slots[slot], distinct[count] = count, codes[at]
            count += 1
        numbers[at] = slots[slot]
    return count


@kernel
def _drop_repeats(sets: Sets, at_first: bool, kept_at: Array, kept: Array, times: Array) -> None:
    for row in range(len(sets.starts) - 1):
        for at in range(sets.starts[row], sets.starts[row + 1]):
            before = kept_at[sets.members[at]]
            if before >= sets.starts[row]:
                times[before] = times[at] = max(times[before], times[at])
                kept[at if at_first else before] = False
            if kept[at]:
                kept_at[sets.members[at]] = at

"""Where visits or orders lead from each item: scores with a direction, unlike Jaccard's."""

from typing import NamedTuple

import numpy as np

from django_jaccard_rec.engine.histories import Histories, positions_by
from django_jaccard_rec.engine.jit import kernel, prefetch, step
from django_jaccard_rec.engine.ranking import NOBODY, Candidates, Lists, add, select_best
from django_jaccard_rec.engine.same_items import SameItems, leader_in
from django_jaccard_rec.engine.sets import Array, Sets
from django_jaccard_rec.engine.threads import in_batches
from django_jaccard_rec.scoring import Scoring

# The most items that one step leads to.
_STEPS = 40
# By the distance between two items of a group, what the later counts for the earlier.
_IN_ORDER = np.arange(1, 11) ** -0.7
_IN_ANY_ORDER = np.ones(50)
_BACKWARDS = 0.7
_SIZE_DAMPING = 0.4
_POPULARITY_DAMPING = 0.2
# The oldest group counts 1 / (1 + this) of the newest.
_AGEING = 4
# The share of a score that comes from one step. The rest comes from two.
_DIRECT = 0.3
_PREFETCHED = 8


class _Groups(NamedTuple):
    # By position, with one group after another.
    things: Array
    groups: Array
    weights: Array
    positions: Sets  # By thing.
    damping: Array  # By thing.
    closeness: Array
    backwards: float


class Steps(NamedTuple):
    """By leader, from `starts` to `ends`: the leaders that follow it, and their shares of it."""

    starts: Array
    ends: Array
    rows: Array
    shares: Array


class NextItems:
    """`groups` hold things, oldest group first. `support` counts the groups that link each."""

    def __init__(self, groups: Histories, same: SameItems, scoring: Scoring) -> None:
        count = len(same.things)
        holders = groups.holders(count, scoring.min_people)
        groups = groups.among(holders)
        lengths, last = groups.sets.lengths(), groups.last_times()
        kept = (lengths > 1).repeat(lengths)
        if scoring.max_group_size:
            kept &= groups.places() < scoring.max_group_size
        sets, linking = groups.sets.keep(kept), np.sort(last[lengths > 1])
        newer = 1 - linking.searchsorted(last, side="right") / max(len(linking), 1)
        weights = np.maximum(sets.lengths(), 1.0) ** -_SIZE_DAMPING / (1 + _AGEING * newer)
        positions = positions_by(sets.members, count)
        ordered = scoring.order_matters is not False
        self.support, self._same = positions.lengths(), same
        self._groups = _Groups(
            sets.members,
            sets.rows(),
            weights.astype(np.float32).repeat(sets.lengths()),
            positions.keep_last(scoring.max_fans),
            np.maximum(holders, 1.0) ** -_POPULARITY_DAMPING,
            _IN_ORDER if ordered else _IN_ANY_ORDER,
            _BACKWARDS if ordered else 1.0,
        )

    def steps_from(self, owners: Array, threads: int) -> Steps:
        """All that `lists` needs for these owners: their steps, and those of where they lead."""
        same = self._same
        starts, ends = np.zeros((2, len(same.things)), np.int64)
        rows, shares, filled = [np.empty(0, np.int32)], [np.empty(0, np.float32)], 0
        waiting = self.support[same.things] > 0

        def work(batch: Array, scratch: tuple[Candidates, Array]) -> Lists:
            lists = Lists.empty(batch, _STEPS)
            _first_steps(self._groups, same, *scratch, lists)
            return lists

        def new_scratch() -> tuple[Candidates, Array]:
            last_seen_by = np.full(same.partitions.max(initial=0) + 1, NOBODY)
            return Candidates.for_rows(len(waiting)), last_seen_by

        for reached in [same.leaders[owners]], rows:
            wanted = np.zeros_like(waiting)
            for some in reached:
                wanted[some] = waiting[some]
            waiting &= ~wanted
            for lists in in_batches(work, new_scratch, np.flatnonzero(wanted), threads):
                listed = lists.rows != NOBODY
                bounds = filled + np.append(0, listed.sum(axis=1).cumsum())
                starts[lists.owners], ends[lists.owners] = bounds[:-1], bounds[1:]
                rows.append(lists.rows[listed])
                shares.append(lists.scores[listed].astype(np.float32))
                filled = bounds[-1]
        return Steps(starts, ends, np.concatenate(rows), np.concatenate(shares))

    def lists(self, steps: Steps, owners: Array, length: int, found: Candidates) -> Lists:
        """Each score is the root of the chance of arriving there, so it lies from 0 to 1."""
        lists = Lists.empty(self._same.leaders[owners], max(length, _STEPS))
        _two_steps(steps, found, lists)
        np.sqrt(lists.scores, out=lists.scores)
        return lists._replace(owners=owners)


@step
def _count_near(
    data: _Groups, position: int, direction: int, weight: float, found: Candidates, count: int
) -> int:
    for distance in range(len(data.closeness)):
        other = position + direction * (distance + 1)
        if not 0 <= other < len(data.groups) or data.groups[other] != data.groups[position]:
            break
        count = add(found, count, data.things[other], weight * data.closeness[distance])
    return count


@kernel
def _first_steps(
    data: _Groups, same: SameItems, found: Candidates, last_seen_by: Array, out: Lists
) -> None:
    starts, positions = data.positions
    for line in range(len(out.owners)):
        owner = out.owners[line]
        count, end = 0, starts[same.things[owner] + 1]
        for at in range(starts[same.things[owner]], end):
            ahead = positions[min(at + _PREFETCHED, len(positions) - 1)]
            prefetch(data.things, ahead)
            prefetch(data.groups, ahead)
            prefetch(data.weights, ahead)
            weight = np.float64(data.weights[positions[at]])
            count = _count_near(data, positions[at], 1, weight, found, count)
            count = _count_near(data, positions[at], -1, weight * data.backwards, found, count)
        last_seen_by[same.partitions[owner]], kept = owner, 0
        for at in range(count):
            thing = np.int64(found.rows[at])
            leader = (
                thing if len(last_seen_by) == 1 else leader_in(same, thing, last_seen_by, owner)
            )
            score, found.totals[thing] = found.totals[thing] * data.damping[thing], 0
            if leader != NOBODY:
                found.rows[kept], found.scores[kept] = leader, score
                kept += 1
        filled, total = select_best(found, kept, out.rows[line], out.scores[line]), 0.0
        for place in range(filled):
            total += out.scores[line, place]
        for place in range(filled):
            out.scores[line, place] /= total


@kernel
def _two_steps(steps: Steps, found: Candidates, out: Lists) -> None:
    for line in range(len(out.owners)):
        owner = out.owners[line]
        found.totals[owner], count = 1, 0  # Not zero, so the owner is never met as a new row.
        for at in range(steps.starts[owner], steps.ends[owner]):
            prefetch(steps.rows, steps.starts[steps.rows[at]])
            prefetch(steps.shares, steps.starts[steps.rows[at]])
        for at in range(steps.starts[owner], steps.ends[owner]):
            between, share = steps.rows[at], np.float64(steps.shares[at])
            count = add(found, count, between, _DIRECT * share)
            onwards = (1 - _DIRECT) * share
            for later in range(np.uint64(steps.starts[between]), np.uint64(steps.ends[between])):
                count = add(found, count, steps.rows[later], onwards * steps.shares[later])
        for at in range(count):
            found.scores[at], found.totals[found.rows[at]] = found.totals[found.rows[at]], 0
        found.totals[owner] = 0
        select_best(found, count, out.rows[line], out.scores[line])

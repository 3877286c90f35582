"""Finding the users whose favourites are most like one user's."""

from typing import NamedTuple

import numpy as np

from django_jaccard_rec.engine.histories import Histories, positions_by
from django_jaccard_rec.engine.jit import MANY_ROWS, prefetch, step
from django_jaccard_rec.engine.ranking import Candidates, add
from django_jaccard_rec.engine.sets import Array, Sets


class UserIndex(NamedTuple):
    sets: Sets  # By user: the favourites that count.
    weights: Array  # Beside each, what it weighs when that user is the one who asks.
    fans: Sets  # By item: the users who can be found through it.
    sizes: Array  # By user: the weight of their set, unfaded.
    shrink: float


def newest_fans(favourites: Histories, item_count: int, limit: int | None) -> Sets:
    """By item, its `limit` newest fans. Of equally new ones, those with the highest rows."""
    sets = favourites.sets
    crowded = np.bincount(sets.members, minlength=item_count) > (limit or len(sets.members))
    if limit and crowded.any():
        kept, among = np.ones(len(sets.members), bool), np.flatnonzero(crowded[sets.members])
        by_item = positions_by(sets.members[among], item_count)
        for item in np.flatnonzero(crowded).tolist():
            positions = among[by_item.of(item)]
            kept[positions[favourites.times[positions].argsort(kind="stable")[:-limit]]] = False
        sets = sets.keep(kept)
    return sets.transpose(item_count)


@step
def score_users(index: UserIndex, user: int, found: Candidates) -> int:
    """Score every user who shares a favourite with this one, and return their number."""
    (starts, fans), items = index.fans, index.sets.members
    first, end = index.sets.starts[user], index.sets.starts[user + 1]
    if len(found.totals) > MANY_ROWS:
        for position in range(first, end):
            prefetch(fans, starts[items[position]])
        for position in range(first, end):
            for at in range(starts[items[position]], starts[items[position] + 1]):
                prefetch(found.totals, fans[at])
    found.totals[user] = 1  # Not zero, so the user is never met as a new row.
    count, size = 0, 0.0
    for position in range(first, end):
        item, weight = items[position], np.float64(index.weights[position])
        size += weight
        for at in range(np.uint64(starts[item]), np.uint64(starts[item + 1])):
            count = add(found, count, fans[at], weight)
    for at in range(count):
        other = found.rows[at]
        shared, found.totals[other] = found.totals[other], 0
        found.scores[at] = shared / (size + index.shrink + index.sizes[other] - shared)
    found.totals[user] = 0
    return count

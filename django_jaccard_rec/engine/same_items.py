"""Items that are one thing, such as translations or variants. The lowest row stands for them."""

from typing import Any, NamedTuple

import numpy as np

from django_jaccard_rec.engine.jit import step
from django_jaccard_rec.engine.ranking import NOBODY
from django_jaccard_rec.engine.sets import Array


class SameItems(NamedTuple):
    """Each array is by item. A leader is a thing's lowest row within one partition."""

    any_grouped: bool
    partitions: Array
    things: Array
    leaders: Array
    next_leaders: Array  # From a leader to that of the same thing in another partition.

    @classmethod
    def of(cls, partitions: Array, groups: Array) -> SameItems:
        """`groups` numbers the items that belong together, and is NOBODY for the others."""
        rows = np.arange(len(partitions), dtype=np.int32)
        following = np.full(len(rows), NOBODY, np.int32)
        grouped = rows[groups != NOBODY]
        if not len(grouped):
            return cls(False, partitions, rows, rows, following)
        things, leaders, labels = rows.copy(), rows.copy(), groups[grouped].astype(np.int64)
        for lowest, keys in (things, labels), (leaders, labels << 32 | partitions[grouped]):
            _, first, inverse = np.unique(keys, return_index=True, return_inverse=True)
            lowest[grouped] = grouped[first][inverse]
        chain = grouped[leaders[grouped] == grouped]
        chain = chain[things[chain].argsort(kind="stable")]
        linked = things[chain[1:]] == things[chain[:-1]]
        following[chain[:-1][linked]] = chain[1:][linked]
        return cls(True, partitions, things, leaders, following)

    def best(self, values: Array, count: int | None = None) -> Array:
        """The leaders whose things have a value: by partition, and then the `count` highest."""
        values = values[self.things]
        rows = np.flatnonzero((values > 0) & (self.leaders == np.arange(len(values))))
        if count and len(rows) > count and not self.partitions.any():
            rows = rows[values[rows] >= np.partition(values[rows], -count)[-count]]
        rows = rows[np.lexsort((self.things[rows], -values[rows], self.partitions[rows]))]
        places = np.arange(len(rows)) - self.partitions[rows].searchsorted(self.partitions[rows])
        best: Array = rows[places < (count or len(rows))]
        return best


@step
def leader_in(same: SameItems, thing: Any, last_seen_by: Array, owner: int) -> int:
    """The thing's first leader in a partition last seen by this owner, or NOBODY."""
    leader: int = thing
    while leader != NOBODY and last_seen_by[same.partitions[leader]] != owner:
        leader = same.next_leaders[leader]
    return leader

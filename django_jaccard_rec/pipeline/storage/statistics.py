"""What the admin's overview shows of a full run's lists."""

from typing import Any

import numpy as np

from django_jaccard_rec.engine.ranking import NOBODY, Lists
from django_jaccard_rec.pipeline.data.numbering import KeyRows

_BINS = 100
_MOST_LISTED = 10


class Statistics:
    def __init__(self, items: KeyRows) -> None:
        self._items = items
        self._owners = self._filled = 0
        self._histogram = np.zeros(_BINS, np.int64)
        self._times_listed = np.zeros(len(items), np.int64)

    def add(self, lists: Lists) -> None:
        listed = lists.rows != NOBODY
        self._owners += len(listed)
        self._filled += int(listed[:, 0].sum())
        bins = np.minimum((lists.scores[listed] * _BINS).astype(np.intp), _BINS - 1)
        self._histogram += np.bincount(bins, minlength=_BINS)
        np.add.at(self._times_listed, lists.rows[listed], 1)

    def summary(self) -> dict[str, Any]:
        most = (-self._times_listed).argsort(kind="stable")[:_MOST_LISTED].tolist()
        return {
            "owners": self._owners,
            "filled": self._filled,  # Owners whose list is not empty.
            "histogram": self._histogram.tolist(),  # Scores, in steps of 0.01.
            "items": len(self._items),
            "listed": int(np.count_nonzero(self._times_listed)),  # Items in any list.
            "most_listed": [
                [str(self._items.keys[row]), int(self._times_listed[row])]
                for row in most
                if self._times_listed[row]
            ],
        }

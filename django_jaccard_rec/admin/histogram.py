"""Laying out a run's histogram of scores, whose bins are 0.01 wide."""

from bisect import bisect_left
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import accumulate

_BINS_PER_UNIT = 100
# Most scores are small, so the axis ends at the first of these to take in nearly all of them.
_AXIS_ENDS = (4, 8, 12, 20, 40, 60, 80, 100)
_SHARE_DRAWN = 0.99


@dataclass(frozen=True, kw_only=True)
class Column:
    low: float
    high: float
    entries: int
    height: str  # Out of 100. Text, so that no locale gives it a comma.


@dataclass(frozen=True, kw_only=True)
class Histogram:
    columns: list[Column]
    ticks: list[float]
    tallest: int
    median_below: float
    not_drawn: int


def histogram(counts: Sequence[int]) -> Histogram | None:
    running = list(accumulate(counts))
    total = running[-1]
    if not total:
        return None
    end = next(end for end in _AXIS_ENDS if running[end - 1] >= _SHARE_DRAWN * total)
    tallest = max(counts[:end])
    return Histogram(
        columns=[
            Column(
                low=step / _BINS_PER_UNIT,
                high=(step + 1) / _BINS_PER_UNIT,
                entries=count,
                # A bin with anything in it stays visible.
                height=f"{max(100 * count / tallest, min(count, 1)):.1f}",
            )
            for step, count in enumerate(counts[:end])
        ],
        ticks=[end * quarter / 4 / _BINS_PER_UNIT for quarter in range(5)],
        tallest=tallest,
        median_below=(bisect_left(running, total / 2) + 1) / _BINS_PER_UNIT,
        not_drawn=total - running[end - 1],
    )

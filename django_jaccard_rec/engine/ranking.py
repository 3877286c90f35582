"""Keeping the k best: by falling score, and of equal scores by rising row."""

import mmap
from typing import NamedTuple

import numpy as np
from numpy.typing import DTypeLike

from django_jaccard_rec.engine.jit import step
from django_jaccard_rec.engine.sets import Array

NOBODY = -1
# The top 17 bits of a positive float64 rise with it, 32 steps to each doubling.
_BUCKET_SHIFT = 47
_BUCKETS = 256


class Lists(NamedTuple):
    """One list per owner. Unused places hold NOBODY with a score of 0."""

    owners: Array
    rows: Array
    scores: Array
    shares: Array  # Owner × place × part, in 65,535ths of the score.

    @classmethod
    def empty(cls, owners: Array, length: int, parts: int = 0) -> Lists:
        shape = (len(owners), length)
        rows = np.full(shape, NOBODY, np.int32)
        return cls(owners, rows, np.zeros(shape), np.zeros((*shape, parts), np.uint16))


def mostly_unused(count: int, dtype: DTypeLike) -> Array:
    """Zeros that take up memory only as far as they are used, which `np.zeros` does not promise."""
    pages = mmap.mmap(-1, max(count, 1) * np.dtype(dtype).itemsize, access=mmap.ACCESS_COPY)
    return np.frombuffer(pages, dtype, count)


class Candidates(NamedTuple):
    """A thread's working memory. `totals` is all zero between queries."""

    totals: Array  # By row.
    rows: Array  # The rows met so far, and then their scores.
    scores: Array
    score_bits: Array
    kept: Array  # Positions among those rows: the best, and then the same in order.
    order: Array
    buckets: Array

    @classmethod
    def for_rows(cls, count: int) -> Candidates:
        scores = mostly_unused(count + 1, np.float64)
        rows, kept, order = (mostly_unused(count + 1, np.uint32) for _ in range(3))
        buckets = np.zeros(_BUCKETS, np.uint32)
        return cls(np.zeros(count), rows, scores, scores.view(np.int64), kept, order, buckets)


@step
def add(found: Candidates, count: int, row: int, amount: float) -> int:
    """Add a positive amount to a row's total, and return how many rows have been met."""
    total: float = found.totals[np.uint32(row)]  # Unsigned, so no check for a negative index.
    found.rows[np.uint64(count)] = row
    found.totals[np.uint32(row)] = total + amount
    return count + (total == 0)


@step
def beats(score: float, row: int, rows: Array, scores: Array, place: int) -> bool:
    other: float = scores[np.uint64(place)]
    return score > other or (score == other and row < rows[np.uint64(place)])


@step
def offer(score: float, row: int, rows: Array, scores: Array, filled: int) -> int:
    """Insert a row if it belongs in the list, and return how many places are filled."""
    last = len(rows) - 1
    if not beats(score, row, rows, scores, last):
        return filled
    place = filled if filled < last else last
    while place > 0 and beats(score, row, rows, scores, place - 1):
        rows[np.uint64(place)] = rows[np.uint64(place - 1)]
        scores[np.uint64(place)] = scores[np.uint64(place - 1)]
        place -= 1
    rows[place] = row
    scores[place] = score
    return filled + (filled <= last)


@step
def _bucket(top: int, bits: int) -> np.uint64:
    bucket = top - (bits >> _BUCKET_SHIFT)
    return np.uint64(bucket if bucket < _BUCKETS - 1 else _BUCKETS - 1)


@step
def order_best(found: Candidates, count: int, k: int) -> int:
    """List the best candidates in `order`, roughly sorted, and return their number.

    They are at least k if there are as many, and all others score less. It is a counting sort
    by rough score, so the cost hardly depends on k.
    """
    bits, buckets = found.score_bits, found.buckets
    top = 0
    for at in range(count):
        top = bits[at] if bits[at] > top else top
    top >>= _BUCKET_SHIFT
    for at in range(_BUCKETS):
        buckets[at] = 0
    for at in range(count):
        buckets[_bucket(top, bits[at])] += 1
    needed = held = 0
    while needed < _BUCKETS and held < k and held < count:
        buckets[needed], held = held, held + buckets[needed]
        needed += 1
    kept = np.uint64(0)  # Counted without a branch, which the processor could not predict.
    for at in range(count):
        found.kept[kept] = at
        kept += np.uint64(_bucket(top, bits[at]) < np.uint64(needed))
    for place in range(held):
        bucket = _bucket(top, bits[found.kept[place]])
        found.order[buckets[bucket]] = found.kept[place]
        buckets[bucket] += 1
    return held


@step
def select_best(found: Candidates, count: int, rows: Array, scores: Array) -> int:
    """Fill an empty list from scored candidates, and return how many places are filled."""
    filled = 0
    for place in range(order_best(found, count, len(rows))):
        best = found.order[place]
        filled = offer(found.scores[best], found.rows[best], rows, scores, filled)
    return filled


@step
def share(part: float, whole: float) -> float:
    """Rounded up, so that a part that exists never reads as nothing."""
    return np.ceil(part / whole * 65535)  # type: ignore[no-any-return]

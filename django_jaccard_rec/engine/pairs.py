"""An index of pairs of common terms, whose own postings are too long to read."""

from typing import NamedTuple

import numpy as np

from django_jaccard_rec.engine.index import MOST_COMMON_TERMS, Index
from django_jaccard_rec.engine.jit import kernel, prefetch, step
from django_jaccard_rec.engine.sets import Array, Sets

# Measured costs, in units of one posting read by the accumulator.
_RARE_POSTING_COST = 2  # With any common term, candidates of the rare ones need a second look.
_PAIR_COST = 55
_COMMON_TERM_COST = 40
_BUILD_COST = 4
_SETUP_COST = 500_000
_PREFETCHED_ROWS = 8
_MOST_PAIRS = 64_000_000  # Of 4 bytes each.


class Pairs(NamedTuple):
    """For each `slot` of two common terms, the rows with both, by size and then by position.

    A term paired with itself lists all its rows.
    """

    first_paired: int
    starts: Array
    rows: Array
    # By row, side by side in memory so that one cache miss fetches both.
    sizes: Array
    signatures: Array  # The `bits` of all its common terms.
    common_starts: Array  # By row: where its common terms begin in the index's sets.


def cheapest_first_paired(index: Index, query_count: int) -> int:
    """The term from which on pairs are estimated to be quicker. Past the last if never."""
    sets, terms = index.sets, len(index.weights)
    share = query_count / max(sets.row_count, 1)
    postings = index.postings.lengths().astype(float)
    accumulating = share * np.square(postings).sum()
    needed = terms - index.first_common  # These are always paired, since `reach` is set by pairs.
    if not needed and accumulating < _SETUP_COST + _BUILD_COST * len(sets.members):
        return terms
    pairs = np.zeros(terms)
    _count_pairs(sets, pairs)
    # From the commonest term down.
    pairs, postings = pairs[::-1][:MOST_COMMON_TERMS], postings[::-1][:MOST_COMMON_TERMS]
    saved = postings * (_RARE_POSTING_COST * postings - _COMMON_TERM_COST) - _PAIR_COST * pairs
    slots = np.arange(1, len(pairs) + 1)
    savings = (share * saved - _BUILD_COST * pairs - slots).cumsum()
    savings[pairs.cumsum() > _MOST_PAIRS] = -np.inf
    if needed:
        return index.first_common - int(savings[needed - 1 :].argmax())
    best = int(savings.argmax())
    accumulating_counted = share * np.square(index.counted_postings.sets.lengths()).sum()
    savings[best] -= (_RARE_POSTING_COST - 1) * accumulating_counted
    pruning = _SETUP_COST + _RARE_POSTING_COST * accumulating - savings[best]
    return terms - best - 1 if pruning < accumulating else terms


@kernel
def _count_pairs(sets: Sets, pairs: Array) -> None:
    """By term: the pairs that it forms with itself and with commoner terms."""
    for row in range(len(sets.starts) - 1):
        for at in range(sets.starts[row], sets.starts[row + 1]):
            pairs[sets.members[at]] += sets.starts[row + 1] - at


def build_pairs(index: Index, first_paired: int, by_position: Array) -> Pairs:
    sets, common = index.sets, len(index.weights) - first_paired
    counts = sets.count_from(first_paired)
    findable = counts > 0
    if len(index.postings.members) < len(sets.members):  # Some rows may not be listed.
        findable[:] = False
        findable[index.postings.members[index.postings.starts[first_paired] :]] = True
    rows = np.flatnonzero(findable)
    if len(by_position):
        rows = by_position[findable[by_position]].astype(np.int64)
    records = np.zeros((sets.row_count, 2))
    records[:, 0] = index.sizes
    pairs = Pairs(
        first_paired,
        np.zeros(common * (common + 1) // 2 + 2, np.uint32),
        np.empty((counts * (counts + 1) // 2)[rows].sum(), np.uint32),
        records[:, 0],
        records.view(np.int64)[:, 1],
        sets.starts[1:] - counts,
    )
    _fill(index, pairs, rows, False)
    pairs.starts.cumsum(out=pairs.starts)
    _fill(index, pairs, rows[index.sizes[rows].argsort(kind="stable")], True)
    return pairs


@step
def slot(index: Index, rarer: int, commoner: int) -> np.uint64:
    last = len(index.weights) - 1
    return np.uint64((last - rarer) * (last - rarer + 1) // 2 + last - commoner)


@step
def bits(term: int) -> np.int64:
    """Three of 64, as in a Bloom filter."""
    mixed = np.int64(np.uint64(term + 1) * np.uint64(0x9E3779B97F4A7C15) >> np.uint64(46))
    return 1 << (mixed >> 12) | 1 << (mixed >> 6 & 63) | 1 << (mixed & 63)


@kernel
def _fill(index: Index, pairs: Pairs, rows: Array, placing: bool) -> None:
    """The two steps of a counting sort: count each slot's rows, or place them from the back."""
    terms, starts = index.sets.members, pairs.starts
    for rank in range(len(rows) - 1, -1, -1):
        row, soon = rows[rank], rows[max(rank - _PREFETCHED_ROWS, 0)]
        later = rows[max(rank - 2 * _PREFETCHED_ROWS, 0)]
        prefetch(pairs.common_starts, later)
        prefetch(index.sets.starts, later + 1)
        prefetch(terms, pairs.common_starts[soon])
        end = np.uint64(index.sets.starts[row + 1])
        for first in range(np.uint64(pairs.common_starts[row]), end):
            if not placing:
                pairs.signatures[row] |= bits(terms[first])
            for second in range(first, end):
                at = slot(index, terms[first], terms[second])
                if placing:
                    starts[at] -= 1
                    pairs.rows[starts[at]] = row
                else:
                    starts[at] += 1

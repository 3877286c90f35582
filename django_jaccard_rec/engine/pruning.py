"""Exact top-k search that reads only a fraction of the common terms' postings."""

import numpy as np

from django_jaccard_rec.engine.bounds import (
    Query,
    bound_scores,
    describe,
    most_shared,
    rank_met,
    shared_weight,
)
from django_jaccard_rec.engine.index import Index, accumulate, jaccard, size_with_shrink
from django_jaccard_rec.engine.jit import kernel, prefetch, step
from django_jaccard_rec.engine.pairs import Pairs, slot
from django_jaccard_rec.engine.preferences import (
    Preferences,
    admit,
    closeness,
    origin_of,
    position_of,
    rank_of,
)
from django_jaccard_rec.engine.ranking import Candidates, Lists, add, beats

_PREFETCHED_TERMS = 2
_LONG_RUN = 12


@step
def _span(pairs: Pairs, where: np.uint64) -> tuple[int, int]:
    start, end = pairs.starts[where], pairs.starts[where + np.uint64(1)]
    return np.int64(start), np.int64(end)  # type: ignore[return-value]


@step
def _run_of_one_size(
    preferences: Preferences, pairs: Pairs, start: int, end: int, origin: int
) -> tuple[int, int]:
    """Where the rows as large as the one at `start` pass the origin, and where they end."""
    size = pairs.sizes[pairs.rows[start]]
    low, stride = start + 1, 1
    while low + stride <= end and pairs.sizes[pairs.rows[low + stride - 1]] == size:
        low, stride = low + stride, 2 * stride
    while stride > 1:
        stride >>= 1
        if low + stride <= end and pairs.sizes[pairs.rows[low + stride - 1]] == size:
            low += stride
    end = high = low
    while start < high:
        middle = (start + high) >> 1
        if position_of(preferences, pairs.rows[middle]) < origin:
            start = middle + 1
        else:
            high = middle
    return start, end


@step
def _left_is_nearer(
    preferences: Preferences, pairs: Pairs, origin: int, low: int, left: int, right: int, high: int
) -> bool:
    if left == low or right == high:
        return left > low
    before, after = pairs.rows[np.uint64(left - 1)], pairs.rows[np.uint64(right)]
    return rank_of(preferences, origin, before) < rank_of(preferences, origin, after)


@step
def _shares_before(index: Index, pairs: Pairs, query: Query, row: int, term: int) -> int:
    """How many of the query's common terms before `term` the row has."""
    count = 0
    for at in range(pairs.common_starts[row], index.sets.starts[row + 1]):
        count += index.sets.members[at] < term and query.weight_of[index.sets.members[at]] > 0
    return count


@kernel
def search_pruned(
    index: Index,
    preferences: Preferences,
    pairs: Pairs,
    found: Candidates,
    query: Query,
    out: Lists,
) -> None:
    last, scanned, nearest = out.rows.shape[1] - 1, 0, preferences.nearest
    for line in range(len(out.owners)):
        owner, ranks, scores = out.owners[line], out.rows[line], out.scores[line]
        own_size, origin = size_with_shrink(index, owner), origin_of(preferences, owner)
        terms = index.sets.members[pairs.common_starts[owner] : index.sets.starts[owner + 1]]
        length = len(terms)
        describe(index, terms, query)

        count = accumulate(index, owner, pairs.common_starts[owner], found)
        # The slots of the rarest few are nearly always read, below.
        for first in range(min(length, _PREFETCHED_TERMS)):
            for later in range(first, length):
                prefetch(pairs.rows, pairs.starts[slot(index, terms[first], terms[later])])
        bound_scores(index, preferences, pairs, found, count, query, owner)
        filled = rank_met(index, preferences, pairs, found, count, query, out, line)

        # Any other row shares common terms only. It is bounded in the slot of the first two it
        # shares, or of its only one. Met again in a later slot it is underrated, harmlessly:
        # it was scored then, or could not make the list even with its true score. Only a row
        # that was out of reach there needs to be recognised.
        out_of_reach = False
        for first in range(length):
            for later in range(first + 1, length + 1):
                alone = later == length
                certain = query.weights[first] + (0.0 if alone else query.weights[later])
                possible = query.weights[first] + query.weight_from[later]
                # A row is at least as large as what it shares, and later slots allow less.
                if jaccard(possible, own_size, possible) < scores[last]:
                    break
                where = slot(index, terms[first], terms[first if alone else later])
                at, end = _span(pairs, where)
                stop = min(end, at + index.reach)
                cut_size = pairs.sizes[pairs.rows[stop]] if stop < end and nearest else np.inf
                # A long run of rows of one size, and one that `stop` cuts, is taken from the
                # origin outwards. It is from `low` to `high`, and seen from `left` to `right`.
                low = left = right = high = 0
                while at < stop:
                    row = pairs.rows[np.uint64(at)]
                    size = pairs.sizes[row]
                    if nearest:
                        ahead = np.uint64(at + _LONG_RUN)
                        if at >= high and (
                            size == cut_size
                            or (at + _LONG_RUN < end and pairs.sizes[pairs.rows[ahead]] == size)
                        ):
                            if jaccard(possible, own_size, size) < scores[last]:
                                break
                            left, high = _run_of_one_size(preferences, pairs, at, end, origin)
                            low, right = at, left
                        if at < high:
                            if _left_is_nearer(preferences, pairs, origin, low, left, right, high):
                                left -= 1
                                row = pairs.rows[np.uint64(left)]
                            else:
                                row = pairs.rows[np.uint64(right)]
                                right += 1
                    at += 1
                    # The rows that follow are larger, or as large and mostly rank later.
                    rank, bound = (
                        rank_of(preferences, origin, row),
                        jaccard(possible, own_size, size),
                    )
                    if not beats(bound, rank, ranks, scores, last):
                        if nearest and at > high and bound == scores[last]:
                            continue
                        break
                    most = most_shared(query, later + 1, length, pairs.signatures[row])
                    score = jaccard(certain + most, own_size, size)
                    if not beats(score, rank, ranks, scores, last) or found.totals[row]:
                        continue
                    second = len(index.weights) if alone else terms[later]
                    if out_of_reach and _shares_before(index, pairs, query, row, second) > 1:
                        continue
                    count = add(found, count, row, 1.0)
                    if most:
                        score = jaccard(shared_weight(index, pairs, query, row), own_size, size)
                    score *= closeness(preferences, owner, row)
                    filled = admit(preferences, owner, row, score, ranks, scores, filled)
                scanned += at - _span(pairs, where)[0]
                out_of_reach |= at == stop < end

        found.totals[owner] = 0
        for at in range(count):
            found.totals[found.rows[at]] = 0
        for at in range(length):
            query.weight_of[terms[at]] = 0
    query.scanned[0] += scanned

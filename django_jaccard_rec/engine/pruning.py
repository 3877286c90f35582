"""Exact top-k search that reads only a fraction of the common terms' postings."""

from typing import NamedTuple

import numpy as np

from django_jaccard_rec.engine.index import Index, accumulate, jaccard, size_with_shrink
from django_jaccard_rec.engine.jit import kernel, step
from django_jaccard_rec.engine.pairs import Pairs, bits, slot
from django_jaccard_rec.engine.prefetch import MANY_ROWS, prefetch
from django_jaccard_rec.engine.ranking import (
    Candidates,
    Lists,
    add,
    beats,
    offer,
    order_best,
)
from django_jaccard_rec.engine.sets import Array

_PREFETCHED_ROWS = 48
_PREFETCHED_TERMS = 2
# Signatures overrate some rows, so one in this many is looked at before the rest are dismissed.
_OVERRATED = 8


class Query(NamedTuple):
    """A thread's working memory for one query: its common terms, and what they may add."""

    weight_of: Array  # By term; zero unless the query has it.
    weights: Array  # By position among the query's common terms, as are the next two.
    bits: Array
    weight_from: Array  # The weight of this term and all later ones.
    # By position among the rows met through rare terms.
    most: Array  # The most weight that the row can share.
    sizes: Array
    signatures: Array

    @classmethod
    def for_index(cls, index: Index, pairs: Pairs) -> "Query":
        length = len(index.weights) - pairs.first_common + 1
        return cls(
            np.zeros(len(index.weights)),
            np.zeros(length),
            np.zeros(length, np.int64),
            np.zeros(length),
            np.zeros(index.sets.row_count),
            np.zeros(index.sets.row_count),
            np.zeros(index.sets.row_count, np.int64),
        )


@step
def _describe(index: Index, terms: Array, query: Query) -> None:
    query.weight_from[len(terms)] = 0
    for at in range(len(terms) - 1, -1, -1):
        term = terms[at]
        query.weight_of[term] = query.weights[at] = index.weights[term]
        query.bits[at] = bits(term)
        query.weight_from[at] = query.weight_from[at + 1] + query.weights[at]


@step
def _most_shared(query: Query, start: int, end: int, signature: int) -> float:
    """A row cannot share a term whose bits its signature lacks."""
    most = 0.0
    for at in range(np.uint64(start), np.uint64(end)):
        most += query.weights[at] * ((signature & query.bits[at]) == query.bits[at])
    return most


@step
def _shared(index: Index, pairs: Pairs, query: Query, row: int) -> float:
    shared = 0.0
    for at in range(np.uint64(pairs.common_starts[row]), np.uint64(index.sets.starts[row + 1])):
        shared += query.weight_of[np.uint32(index.sets.members[at])]
    return shared


@step
def _bound_scores(
    index: Index, pairs: Pairs, found: Candidates, count: int, query: Query, owner: int
) -> None:
    """Give each row met through rare terms the highest score that its signature allows."""
    # Loops without branches: the processor waits for many rows' memory at once in the first,
    # and works on several rows at once in the others.
    for at in range(count):
        prefetch(pairs.sizes, found.rows[min(at + _PREFETCHED_ROWS, count)])
        row = found.rows[at]
        query.most[at] = found.totals[row]
        query.sizes[at], query.signatures[at] = pairs.sizes[row], pairs.signatures[row]
    for position in range(index.sets.starts[owner + 1] - pairs.common_starts[owner]):
        weight, mask = query.weights[position], query.bits[position]
        for at in range(count):
            query.most[at] += weight if query.signatures[at] & mask == mask else 0.0
    own_size = size_with_shrink(index, owner)
    for at in range(count):
        found.scores[at] = jaccard(query.most[at], own_size, query.sizes[at])


@step
def _rank_met(
    index: Index, pairs: Pairs, found: Candidates, count: int, query: Query, out: Lists, line: int
) -> int:
    """Fill a list from the rows met through rare terms, and return how many places are filled."""
    rows, scores = out.rows[line], out.scores[line]
    own_size, last = size_with_shrink(index, out.owners[line]), len(rows) - 1
    # The highest bounds first. They are mostly true scores, which few others can still reach.
    waiting, filled = order_best(found, count, max(len(rows), count // _OVERRATED)), 0
    for turn in range(2):
        for place in range(waiting if len(found.totals) > MANY_ROWS else 0):
            row = found.rows[found.order[place]]
            prefetch(index.sets.members, pairs.common_starts[row])
            prefetch(index.sets.starts, row + 1)
        lowest = np.inf
        for place in range(waiting):
            at = found.order[place]
            row, score = found.rows[at], found.scores[at]
            lowest = score if score < lowest else lowest
            if query.most[at] > found.totals[row] and beats(score, row, rows, scores, last):
                shared = found.totals[row] + _shared(index, pairs, query, row)
                score = jaccard(shared, own_size, query.sizes[at])
            filled = offer(score, row, rows, scores, filled)
        if turn or waiting == count or lowest <= scores[last]:
            break
        waiting = 0
        for at in range(count):
            found.order[waiting] = at
            waiting += (found.scores[at] >= scores[last]) & (found.scores[at] < lowest)
    return filled


@kernel
def search_pruned(index: Index, pairs: Pairs, found: Candidates, query: Query, out: Lists) -> None:
    last = out.rows.shape[1] - 1
    for line in range(len(out.owners)):
        owner, rows, scores = out.owners[line], out.rows[line], out.scores[line]
        own_size = size_with_shrink(index, owner)
        terms = index.sets.members[pairs.common_starts[owner] : index.sets.starts[owner + 1]]
        length = len(terms)
        _describe(index, terms, query)

        count = accumulate(index, owner, pairs.common_starts[owner], found)
        # The slots of the rarest few are nearly always read, below.
        for first in range(min(length, _PREFETCHED_TERMS)):
            for later in range(first, length):
                prefetch(pairs.rows, pairs.starts[slot(index, terms[first], terms[later])])
        _bound_scores(index, pairs, found, count, query, owner)
        filled = _rank_met(index, pairs, found, count, query, out, line)

        # Any other row shares common terms only. It is bounded in the slot of the first two it
        # shares, or of its only one. Met again in a later slot it is underrated, harmlessly:
        # it was scored then, or could not make the list even with its true score.
        for first in range(length):
            for later in range(first + 1, length + 1):
                alone = later == length
                certain = query.weights[first] + (0.0 if alone else query.weights[later])
                possible = query.weights[first] + query.weight_from[later]
                # A row is at least as large as what it shares, and later slots allow less.
                if jaccard(possible, own_size, possible) < scores[last]:
                    break
                where = slot(index, terms[first], terms[first if alone else later])
                for at in range(pairs.starts[where], pairs.starts[where + np.uint64(1)]):
                    row = pairs.rows[at]
                    size = pairs.sizes[row]
                    # The rows that follow are larger, or as large and later: none can do better.
                    if not beats(jaccard(possible, own_size, size), row, rows, scores, last):
                        break
                    most = _most_shared(query, later + 1, length, pairs.signatures[row])
                    score = jaccard(certain + most, own_size, size)
                    if not beats(score, row, rows, scores, last) or found.totals[row]:
                        continue
                    count = add(found, count, row, 1.0)
                    if most:
                        score = jaccard(_shared(index, pairs, query, row), own_size, size)
                    filled = offer(score, row, rows, scores, filled)

        found.totals[owner] = 0
        for at in range(count):
            found.totals[found.rows[at]] = 0
        for at in range(length):
            query.weight_of[terms[at]] = 0

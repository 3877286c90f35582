"""Bounds on what a row can share of a query's common terms, to spare most true scores."""

from typing import NamedTuple

import numpy as np

from django_jaccard_rec.engine.index import Index, jaccard, size_with_shrink
from django_jaccard_rec.engine.jit import MANY_ROWS, prefetch, step
from django_jaccard_rec.engine.pairs import Pairs, bits
from django_jaccard_rec.engine.preferences import Preferences, admit, closeness, origin_of, rank_of
from django_jaccard_rec.engine.ranking import Candidates, Lists, beats, mostly_unused, order_best
from django_jaccard_rec.engine.sets import Array

_PREFETCHED_ROWS = 48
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
    scanned: Array  # One number: how many rows of the index of pairs all queries have looked at.

    @classmethod
    def for_index(cls, index: Index, pairs: Pairs) -> Query:
        length = len(index.weights) - pairs.first_paired + 1
        return cls(
            np.zeros(len(index.weights)),
            np.zeros(length),
            np.zeros(length, np.int64),
            np.zeros(length),
            mostly_unused(index.sets.row_count, np.float64),
            mostly_unused(index.sets.row_count, np.float64),
            mostly_unused(index.sets.row_count, np.int64),
            np.zeros(1, np.int64),
        )


@step
def describe(index: Index, terms: Array, query: Query) -> None:
    query.weight_from[len(terms)] = 0
    for at in range(len(terms) - 1, -1, -1):
        term = terms[at]
        query.weight_of[term] = query.weights[at] = index.weights[term]
        query.bits[at] = bits(term)
        query.weight_from[at] = query.weight_from[at + 1] + query.weights[at]


@step
def most_shared(query: Query, start: int, end: int, signature: int) -> float:
    """A row cannot share a term whose bits its signature lacks."""
    most = 0.0
    for at in range(np.uint64(start), np.uint64(end)):
        most += query.weights[at] * ((signature & query.bits[at]) == query.bits[at])
    return most


@step
def shared_weight(index: Index, pairs: Pairs, query: Query, row: int) -> float:
    shared = 0.0
    for at in range(np.uint64(pairs.common_starts[row]), np.uint64(index.sets.starts[row + 1])):
        shared += query.weight_of[np.uint32(index.sets.members[at])]
    return shared


@step
def bound_scores(
    index: Index,
    preferences: Preferences,
    pairs: Pairs,
    found: Candidates,
    count: int,
    query: Query,
    owner: int,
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
    for at in range(count if len(preferences.dates) else 0):
        found.scores[at] *= closeness(preferences, owner, found.rows[at])


@step
def rank_met(
    index: Index,
    preferences: Preferences,
    pairs: Pairs,
    found: Candidates,
    count: int,
    query: Query,
    out: Lists,
    line: int,
) -> int:
    """Fill a list from the rows met through rare terms, and return how many places are filled."""
    owner, ranks, scores = out.owners[line], out.rows[line], out.scores[line]
    own_size, last = size_with_shrink(index, owner), len(ranks) - 1
    origin = origin_of(preferences, owner)
    # The highest bounds first. They are mostly true scores, which few others can still reach.
    waiting, filled = order_best(found, count, max(len(ranks), count // _OVERRATED)), 0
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
            if not beats(score, rank_of(preferences, origin, row), ranks, scores, last):
                continue
            if query.most[at] > found.totals[row]:
                shared = found.totals[row] + shared_weight(index, pairs, query, row)
                score = jaccard(shared, own_size, query.sizes[at])
                score *= closeness(preferences, owner, row)
            filled = admit(preferences, owner, row, score, ranks, scores, filled)
        if turn or waiting == count or lowest <= scores[last]:
            break
        waiting = 0
        for at in range(count):
            found.order[waiting] = at
            waiting += (found.scores[at] >= scores[last]) & (found.scores[at] < lowest)
    return filled

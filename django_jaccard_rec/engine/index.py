"""The inverted index, and extended Jaccard over it."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from django_jaccard_rec.engine.counted import ONCE, Counted
from django_jaccard_rec.engine.jit import MANY_ROWS, kernel, prefetch, step
from django_jaccard_rec.engine.postings import invert, with_few_common
from django_jaccard_rec.engine.ranking import Candidates, add
from django_jaccard_rec.engine.sets import Array, Sets

# Weights are multiples of this, so their sums are exact in any order: every search strategy,
# thread count and machine arrives at the same bits, and equal scores really tie.
WEIGHT_STEP = 2.0**-20
# The index of pairs takes 4 bytes for each two common terms.
MOST_COMMON_TERMS = 6000
_UNLIMITED = 2**31


class Part(NamedTuple):
    """The terms of one feature. Without `values`, an item has a term or lacks it."""

    sets: Sets
    weights: Array  # By term.
    values: Array | None = None
    feature: int = 0


class Index(NamedTuple):
    # Plain terms are numbered rarest first, so each set lists its rarest terms first.
    sets: Sets
    postings: Sets  # The rows that can be found through each term.
    weights: Array
    features: Array
    # Counted terms have numbers of their own. Two rows share weight × value × value of each.
    counted: Counted
    counted_postings: Counted
    counted_weights: Array
    counted_features: Array
    sizes: Array  # By row: what it shares with itself.
    shrink: Array  # By row; equal for any two rows that share a term.
    # Through a pair of plain terms from `first_common` on, only `reach` rows are found.
    first_common: int
    reach: int


def build_index(
    parts: Sequence[Part],
    findable: Array | None = None,
    common_above: int | None = None,
    max_common: int | None = None,
) -> Index:
    """Index the union of the parts, the first of which is plain, with no shrink yet.

    Given both caps, a row keeps its `max_common` rarest terms of those that more than
    `common_above` rows have.
    """
    count = parts[0].sets.row_count
    reach = common_above if common_above and max_common else _UNLIMITED
    plain = [part for part in parts if part.values is None]
    widths = [(part.sets, len(part.weights)) for part in plain]
    postings, weights, features = invert(widths, *_by_term(plain), reach)
    sets = postings.transpose(count)
    if max_common and (first := _rarer_than(postings, reach)) < len(weights):
        if (fewer := with_few_common(sets, first, max_common)) is not sets:
            postings, weights, features = invert([(fewer, len(weights))], weights, features, reach)
            sets = postings.transpose(count)
        if len(weights) > MOST_COMMON_TERMS:
            reach = max(reach, len(postings.of(len(weights) - MOST_COMMON_TERMS - 1)))
    first_common = _rarer_than(postings, reach)

    valued = [part for part in parts if part.values is not None]
    counted_weights, counted_features = _by_term(valued)
    counted_weights /= ONCE**2
    by_term = [
        Counted(p.sets, p.values).transpose(len(p.weights)) for p in parts if p.values is not None
    ]
    counted_postings = Counted.stacked([Counted.empty(0), *by_term])
    counted = counted_postings.transpose(count)
    sizes = sets.sums(weights)
    if valued:
        _add_sizes(counted, counted_weights, sizes)
    if findable is not None:
        postings = postings.keep(findable[postings.members])
        counted_postings = counted_postings.keep(findable[counted_postings.sets.members])
    return Index(
        *(sets, postings, weights, features),
        *(counted, counted_postings, counted_weights, counted_features),
        *(sizes, np.zeros(count), first_common, reach),
    )


def on_grid(weights: Array) -> Array:
    """Rounded in place, since they can be millions."""
    weights /= WEIGHT_STEP
    np.rint(weights, out=weights).clip(1, None, out=weights)
    weights *= WEIGHT_STEP
    return weights


def _by_term(parts: Sequence[Part]) -> tuple[Array, Array]:
    weights = on_grid(np.concatenate([np.empty(0), *(part.weights for part in parts)]))
    features = np.array([part.feature for part in parts], np.uint8)
    return weights, features.repeat([len(part.weights) for part in parts])


def _rarer_than(postings: Sets, most: int) -> int:
    return int(postings.lengths().searchsorted(most, "right"))


@kernel
def _add_sizes(counted: Counted, weights: Array, sizes: Array) -> None:
    starts, terms = counted.sets
    for row in range(len(sizes)):
        for at in range(starts[row], starts[row + 1]):
            sizes[row] += weights[terms[at]] * counted.values[at] * counted.values[at]


@step
def jaccard(shared: float, query_size: float, size: float) -> float:
    """`query_size` includes the shrink."""
    return shared / (query_size + size - shared)


@step
def size_with_shrink(index: Index, row: int) -> float:
    size: float = index.sizes[row] + index.shrink[row]
    return size


@step
def _accumulate_counted(index: Index, query: int, found: Candidates) -> int:
    (starts, rows), values = index.counted_postings
    own, own_values = index.counted
    count = 0
    for position in range(own.starts[query], own.starts[query + 1]):
        prefetch(rows, starts[own.members[position]])
        prefetch(values, starts[own.members[position]])
    for position in range(own.starts[query], own.starts[query + 1]):
        term = own.members[position]
        weight = index.counted_weights[term] * own_values[position]
        for at in range(np.uint64(starts[term]), np.uint64(starts[term + 1])):
            count = add(found, count, rows[at], weight * values[at])
    return count


@step
def accumulate(index: Index, query: int, end: int, found: Candidates) -> int:
    """Total what other rows share of the query's counted terms, and its plain ones up to `end`."""
    starts, rows = index.postings
    found.totals[query] = 1  # Not zero, so the query is never met as a new row.
    count = _accumulate_counted(index, query, found) if len(index.counted_weights) else 0
    if len(found.totals) > MANY_ROWS:
        for position in range(index.sets.starts[query], end):
            prefetch(rows, starts[index.sets.members[position]])
        for position in range(index.sets.starts[query], end):
            term = index.sets.members[position]
            for at in range(starts[term], starts[term + 1]):
                prefetch(found.totals, rows[at])
    for position in range(index.sets.starts[query], end):
        term = index.sets.members[position]
        weight = index.weights[term]
        for at in range(np.uint64(starts[term]), np.uint64(starts[term + 1])):
            count = add(found, count, rows[at], weight)
    return count


@step
def score_everyone(index: Index, query: int, found: Candidates) -> int:
    """Score every row that shares a term with the query, and return their number."""
    count = accumulate(index, query, index.sets.starts[query + 1], found)
    query_size = size_with_shrink(index, query)
    for at in range(count):
        row = found.rows[at]
        found.scores[at] = jaccard(found.totals[row], query_size, index.sizes[row])
        found.totals[row] = 0
    found.totals[query] = 0
    return count


def postings_read(index: Index, first_paired: int) -> Array:
    """By row: how many postings `accumulate` reads, with the plain terms before `first_paired`."""
    lengths = index.postings.lengths()
    lengths[first_paired:] = 0
    counted, holders = index.counted.sets, index.counted_postings.sets.lengths()
    read: Array = index.sets.sums(lengths)
    return read + counted.sums(holders) if len(holders) else read

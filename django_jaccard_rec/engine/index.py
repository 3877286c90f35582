"""The inverted index, and weighted Jaccard over it."""

from typing import NamedTuple

import numpy as np

from django_jaccard_rec.engine.jit import step
from django_jaccard_rec.engine.prefetch import MANY_ROWS, prefetch
from django_jaccard_rec.engine.ranking import Candidates, add
from django_jaccard_rec.engine.sets import Array, Sets, list_holders, starts_for

# Weights are multiples of this, so their sums are exact in any order: every search strategy,
# thread count and machine arrives at the same bits, and equal scores really tie.
WEIGHT_STEP = 2.0**-20
# Postings shorter than this cost little to read, however many terms repeat them.
_FEWEST_TO_MERGE = 100


class Index(NamedTuple):
    """Terms are numbered rarest first, so each set lists its rarest terms first."""

    sets: Sets
    postings: Sets  # The rows that can be found through each term.
    weights: Array  # By term.
    sizes: Array  # By row: the weight of its set.
    shrink: Array  # By row; equal for any two rows that share a term.


def build_index(
    *parts: tuple[Sets, Array], findable: Array | None = None, max_postings: int | None = None
) -> tuple[Index, Array]:
    """Index the unions of (sets, weights), with no shrink yet. Also returns each term's part."""
    holders = np.concatenate([np.bincount(sets.members, minlength=len(w)) for sets, w in parts])
    # Sorting numbers that carry their position is several times quicker than a stable argsort.
    rarest_first = np.sort(holders << 32 | np.arange(len(holders))) & 0xFFFFFFFF
    part_of = np.arange(len(parts), dtype=np.uint8).repeat([len(each) for _, each in parts])
    postings, places = Sets.unfilled(holders[rarest_first]), np.empty(len(holders), np.int64)
    places[rarest_first] = postings.starts[:-1]
    for part, (sets, _) in enumerate(parts):
        list_holders(sets, places[part_of == part], postings.members)
    weights = np.concatenate([weights for _, weights in parts])[rarest_first]
    weights = np.maximum(np.rint(weights / WEIGHT_STEP), 1) * WEIGHT_STEP
    postings, weights, part_of = _merge_twins(postings, weights, part_of[rarest_first])
    sets = postings.transpose(parts[0][0].row_count)
    if findable is not None:
        postings = postings.keep(findable[postings.members])
    sizes = sets.sums(weights[sets.members])
    index = Index(sets, postings.keep_last(max_postings), weights, sizes, np.zeros(len(sizes)))
    return index, part_of


def _merge_twins(postings: Sets, weights: Array, part_of: Array) -> tuple[Sets, Array, Array]:
    """Make one term of common terms that the same rows have, such as the words of a boilerplate.

    It weighs what they did together, so no score changes.
    """
    lengths = postings.lengths()
    tied = (lengths[1:] == lengths[:-1]) & (lengths[1:] >= _FEWEST_TO_MERGE)
    first_with: dict[tuple[int, bytes], int] = {}
    kept = np.ones(len(weights), bool)
    for term in np.flatnonzero(np.append(tied, False) | np.append(False, tied)).tolist():
        first = first_with.setdefault((part_of[term], postings.of(term).tobytes()), term)
        if first != term:
            weights[first] += weights[term]
            kept[term] = False
    if kept.all():
        return postings, weights, part_of
    starts = starts_for(lengths[kept])
    return Sets(starts, postings.members[kept.repeat(lengths)]), weights[kept], part_of[kept]


@step
def jaccard(shared: float, query_size: float, size: float) -> float:
    """`query_size` includes the shrink."""
    return shared / (query_size + size - shared)


@step
def size_with_shrink(index: Index, row: int) -> float:
    size: float = index.sizes[row] + index.shrink[row]
    return size


@step
def accumulate(index: Index, query: int, end: int, found: Candidates) -> int:
    """Total the weight that other rows share with the query's terms before position `end`."""
    starts, rows = index.postings
    found.totals[query] = 1  # Not zero, so the query is never met as a new row.
    count = 0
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

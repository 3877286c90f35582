"""The rows that hold each plain term, and the cap on an item's common terms."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from django_jaccard_rec.engine.sets import Array, Sets, list_holders

# Postings shorter than this cost little to read, however many terms repeat them.
_FEWEST_TO_MERGE = 100


class Postings(NamedTuple):
    """By term, rarest first."""

    rows: Sets
    weights: Array
    parts: Array


def invert(
    parts: Sequence[tuple[Sets, int]], weights: Array, part_of: Array, common_above: int
) -> Postings:
    """`parts` are sets and their numbers of terms. The arrays are by term, part after part."""
    holders = np.concatenate([np.bincount(sets.members, minlength=width) for sets, width in parts])
    # Sorting numbers that carry their position is several times quicker than a stable argsort.
    rarest_first = np.sort(holders << 32 | np.arange(len(holders))) & 0xFFFFFFFF
    rows, places = Sets.unfilled(holders[rarest_first]), np.empty(len(holders), np.int64)
    places[rarest_first] = rows.starts[:-1]
    for sets, width in parts:
        list_holders(sets, places[:width], rows.members)
        places = places[width:]
    postings = Postings(rows, weights[rarest_first], part_of[rarest_first])
    return _settle_ties(postings, min(_FEWEST_TO_MERGE, common_above))


def _settle_ties(postings: Postings, fewest: int) -> Postings:
    """Order equally common terms by part and rows, and not by how they happen to be numbered.

    Those that the same rows have become one term of their joint weight, so no score changes.
    """
    rows, weights, parts = postings
    lengths = rows.lengths()
    tied = (lengths[1:] == lengths[:-1]) & (lengths[1:] >= fewest)
    if not tied.any():
        return postings
    first_with: dict[tuple[int, int, bytes], int] = {}
    kept = np.ones(len(weights), bool)
    for term in np.flatnonzero(np.append(tied, False) | np.append(False, tied)).tolist():
        key = int(lengths[term]), int(parts[term]), rows.of(term).astype(">i4").tobytes()
        if (first := first_with.setdefault(key, term)) != term:
            weights[first] += weights[term]
            kept[term] = False
    order = np.arange(len(weights))
    order[list(first_with.values())] = [first_with[key] for key in sorted(first_with)]
    order = order[kept]
    return Postings(rows.take(order), weights[order], parts[order])


def with_few_common(sets: Sets, first_common: int, limit: int) -> Sets:
    """Of each set's terms from `first_common` on, only the first `limit`."""
    common = sets.count_from(first_common)
    if common.max(initial=0) <= limit:
        return sets
    ends = sets.starts[1:] - np.maximum(common - limit, 0)
    return sets.keep(np.arange(len(sets.members)) < ends.repeat(sets.lengths()))

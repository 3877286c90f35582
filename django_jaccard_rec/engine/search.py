"""The exact k nearest sets, by whichever strategy is cheaper."""

import numpy as np

from django_jaccard_rec.engine.index import Index, score_everyone
from django_jaccard_rec.engine.jit import kernel
from django_jaccard_rec.engine.pairs import build_pairs, cheapest_first_common
from django_jaccard_rec.engine.pruning import Query, search_pruned
from django_jaccard_rec.engine.ranking import Candidates, Lists, select_best
from django_jaccard_rec.engine.sets import Array

Scratch = tuple[Candidates, Query | None]


class Search:
    """Prepared for the given queries. `first_common` forces a strategy; the answer is the same."""

    def __init__(self, index: Index, queries: Array, first_common: int | None = None) -> None:
        if first_common is None:
            first_common = cheapest_first_common(index, queries)
        self.index = index
        self.pairs = build_pairs(index, first_common) if first_common < len(index.weights) else None

    def new_scratch(self) -> Scratch:
        query = self.pairs and Query.for_index(self.index, self.pairs)
        return Candidates.for_rows(self.index.sets.row_count), query

    def fill(self, lists: Lists, scratch: Scratch) -> Lists:
        found, query = scratch
        if self.pairs and query:
            search_pruned(self.index, self.pairs, found, query, lists)
        else:
            _search_all(self.index, found, lists)
        return lists


@kernel
def _search_all(index: Index, found: Candidates, out: Lists) -> None:
    for line in range(len(out.owners)):
        count = score_everyone(index, out.owners[line], found)
        select_best(found, count, out.rows[line], out.scores[line])


def lists_entered(index: Index, newcomers: Array, lowest_scores: Array) -> Array:
    """By row: whether a newcomer reaches the lowest score in its list."""
    entered = np.zeros(index.sets.row_count, bool)
    _mark_entered(index, newcomers, lowest_scores, Candidates.for_rows(len(entered)), entered)
    return entered


@kernel
def _mark_entered(
    index: Index, newcomers: Array, lowest_scores: Array, found: Candidates, entered: Array
) -> None:
    for newcomer in newcomers:
        # Jaccard is symmetric, so the newcomer's own scores are its scores in the others' lists.
        for at in range(score_everyone(index, newcomer, found)):
            if found.scores[at] >= lowest_scores[found.rows[at]]:
                entered[found.rows[at]] = True

"""The exact k nearest sets, by whichever strategy is cheaper."""

from typing import NamedTuple

import numpy as np

from django_jaccard_rec.engine.bounds import Query
from django_jaccard_rec.engine.index import Index, score_everyone
from django_jaccard_rec.engine.jit import kernel
from django_jaccard_rec.engine.pairs import build_pairs, cheapest_first_paired
from django_jaccard_rec.engine.preferences import (
    Preferences,
    admit,
    closeness,
    finish_list,
    readable,
)
from django_jaccard_rec.engine.pruning import search_pruned
from django_jaccard_rec.engine.ranking import Candidates, Lists, order_best
from django_jaccard_rec.engine.sets import Array

type Scratch = tuple[Candidates, Query | None]


class Scorer(NamedTuple):
    """All that a score depends on."""

    inverted: Index
    preferences: Preferences
    copies: Array  # By row: what an exact copy of it would score, were scores not divided by this.
    least: float


class Search:
    """Prepared for some queries. `first_paired` forces a strategy; the answer is the same."""

    def __init__(self, scorer: Scorer, query_count: int, first_paired: int | None = None) -> None:
        self.scorer, index = scorer, scorer.inverted
        if first_paired is None:
            first_paired = cheapest_first_paired(index, query_count)
        first_paired = min(first_paired, index.first_common)
        self.pairs = None
        if query_count and first_paired < len(index.weights):
            self.pairs = build_pairs(index, first_paired, scorer.preferences.by_position)

    def new_scratch(self) -> Scratch:
        query = self.pairs and Query.for_index(self.scorer.inverted, self.pairs)
        return Candidates.for_rows(self.scorer.inverted.sets.row_count), query

    def fill(self, lists: Lists, scratch: Scratch) -> Lists:
        (found, query), (index, preferences, copies, least) = scratch, self.scorer
        if self.pairs and query:
            search_pruned(index, preferences, self.pairs, found, query, lists)
        else:
            _search_all(index, preferences, found, lists)
        _finish(preferences, copies, least, lists)
        return lists


@kernel
def _search_all(index: Index, preferences: Preferences, found: Candidates, out: Lists) -> None:
    for line in range(len(out.owners)):
        owner, ranks, scores = out.owners[line], out.rows[line], out.scores[line]
        count, filled = score_everyone(index, owner, found), 0
        for at in range(count if len(preferences.dates) else 0):
            found.scores[at] *= closeness(preferences, owner, found.rows[at])
        # Any number of the best rows can be of one group.
        for place in range(
            order_best(found, count, count if len(preferences.groups) else len(ranks))
        ):
            at = found.order[place]
            row, score = found.rows[at], found.scores[at]
            filled = admit(preferences, owner, row, score, ranks, scores, filled)


@kernel
def _finish(preferences: Preferences, copies: Array, least: float, lists: Lists) -> None:
    for line, owner in enumerate(lists.owners):
        finish_list(preferences, owner, lists.rows[line], lists.scores[line], copies[owner], least)


def lists_entered(scorer: Scorer, newcomers: Array, lowest_scores: Array) -> Array:
    """By row: whether a newcomer reaches the lowest score in its list."""
    entered = np.zeros(len(lowest_scores), bool)
    lowest = np.maximum(lowest_scores, scorer.least)
    _find_entered(scorer, newcomers, lowest, Candidates.for_rows(len(entered)), entered)
    return entered


@kernel
def _find_entered(
    scorer: Scorer, newcomers: Array, lowest_scores: Array, found: Candidates, entered: Array
) -> None:
    for newcomer in newcomers:
        # Jaccard is symmetric, but for the last bit: the shrink is added to the other side.
        for at in range(score_everyone(scorer.inverted, newcomer, found)):
            row = found.rows[at]
            score = found.scores[at] * closeness(scorer.preferences, row, newcomer) * (1 + 1e-12)
            if readable(score, scorer.copies[row]) >= lowest_scores[row]:
                entered[row] = True

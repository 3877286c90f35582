"""The exact scores of given pairs, and each feature's share of them."""

import numpy as np

from django_jaccard_rec.engine.index import Index, jaccard, size_with_shrink
from django_jaccard_rec.engine.jit import kernel, prefetch, step
from django_jaccard_rec.engine.preferences import closeness, readable
from django_jaccard_rec.engine.ranking import NOBODY, Lists, share
from django_jaccard_rec.engine.search import Scorer
from django_jaccard_rec.engine.sets import Array


def score_pairs(scorer: Scorer, lists: Lists) -> None:
    """Fill in the scores and shares of the owners and rows that `lists` holds."""
    index = scorer.inverted
    own = np.zeros(len(index.weights), bool), np.zeros(len(index.counted_weights), np.uint8)
    _score_pairs(scorer, lists, *own, np.zeros(256))


@step
def _note(index: Index, row: int, has: Array, values: Array, present: int) -> None:
    for at in range(index.sets.starts[row], index.sets.starts[row + 1]):
        has[index.sets.members[at]] = present
    (starts, terms), own_values = index.counted
    for at in range(starts[row], starts[row + 1]):
        values[terms[at]] = own_values[at] * present


@step
def _add_shared(index: Index, row: int, has: Array, values: Array, by_feature: Array) -> float:
    total = 0.0
    for at in range(np.uint64(index.sets.starts[row]), np.uint64(index.sets.starts[row + 1])):
        term = np.uint32(index.sets.members[at])
        if has[term]:
            by_feature[index.features[term]] += index.weights[term]
            total += index.weights[term]
    if len(values):
        (starts, terms), their_values = index.counted
        for at in range(np.uint64(starts[row]), np.uint64(starts[row + 1])):
            term = np.uint32(terms[at])
            if values[term]:
                shared = index.counted_weights[term] * values[term] * their_values[at]
                by_feature[index.counted_features[term]] += shared
                total += shared
    return total


@kernel
def _score_pairs(
    scorer: Scorer, lists: Lists, has: Array, values: Array, by_feature: Array
) -> None:
    index = scorer.inverted
    for line, owner in enumerate(lists.owners):
        for row in lists.rows[line]:
            prefetch(index.sets.members, index.sets.starts[row])
            prefetch(index.sizes, row)
        _note(index, owner, has, values, 1)
        for place, row in enumerate(lists.rows[line]):
            score = total = (
                0.0 if row == NOBODY else _add_shared(index, row, has, values, by_feature)
            )
            if total:
                score = jaccard(total, size_with_shrink(index, owner), index.sizes[row])
                score *= closeness(scorer.preferences, owner, row)
                score = readable(score, scorer.copies[owner])
            lists.scores[line, place] = score
            for part in range(lists.shares.shape[2]):
                lists.shares[line, place, part] = share(by_feature[part], total) if total else 0
                by_feature[part] = 0
        _note(index, owner, has, values, 0)

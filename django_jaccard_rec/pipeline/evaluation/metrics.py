"""How good lists are, given what was held back."""

from typing import NamedTuple

import numpy as np

from django_jaccard_rec.engine.holdout import Split
from django_jaccard_rec.engine.ranking import NOBODY
from django_jaccard_rec.engine.sets import Array


class Metrics(NamedTuple):
    recall: float
    recall_error: float  # One standard error.
    ndcg: float
    coverage: float  # The share of all items that are in any list.
    popularity_bias: float  # People who have a listed item over those who have a held-back one.
    cases: int


def measure(lists: Array, split: Split, things: Array, people: Array) -> Metrics:
    """`people` is by thing."""
    wanted, hits = split.wanted.lengths(), split.hits(lists, things)
    recalls = hits.sum(axis=1) / wanted
    gains = 1 / np.log2(np.arange(2, lists.shape[1] + 2))
    best_gains = gains.cumsum()[np.minimum(wanted, len(gains)) - 1]
    listed = things[lists[lists != NOBODY]]
    # Averaged per case, as lists are, or users with many favourites would set the standard.
    usual = (split.wanted.sums(people[things]) / wanted).mean()
    return Metrics(
        float(recalls.mean()),
        float(recalls.std() / len(lists) ** 0.5),
        float((hits @ gains / best_gains).mean()),
        float(np.isin(things, listed).mean()),
        float(people[listed].mean() / usual) if len(listed) and usual else 0.0,
        len(lists),
    )

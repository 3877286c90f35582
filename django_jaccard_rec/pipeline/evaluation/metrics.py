"""How good lists of recommendations are, given the favourites that were held back."""

from itertools import islice
from typing import NamedTuple

import numpy as np

from django_jaccard_rec.engine.ranking import NOBODY
from django_jaccard_rec.engine.sets import Array, Sets


class Metrics(NamedTuple):
    recall: float
    recall_error: float  # One standard error.
    ndcg: float
    coverage: float  # The share of all items that are recommended to anyone.
    popularity_bias: float  # Fans of a recommended item over fans of a held-back one.


def measure(lists: Array, users: Array, held_back: Sets, fans: Array) -> Metrics:
    wanted = held_back.lengths()[users]
    hits = np.isin(users[:, None].astype(np.int64) << 32 | lists, held_back.pair_numbers())
    recalls = hits.sum(axis=1) / wanted
    gains = 1 / np.log2(np.arange(2, lists.shape[1] + 2))
    best_gains = gains.cumsum()[np.minimum(wanted, len(gains)) - 1]
    listed = lists[lists != NOBODY]
    # Averaged per user, as lists are, or users with many favourites would set the standard.
    usual_fans = (held_back.sums(fans[held_back.members])[users] / wanted).mean()
    return Metrics(
        float(recalls.mean()),
        float(recalls.std() / len(users) ** 0.5),
        float((hits @ gains / best_gains).mean()),
        np.count_nonzero(np.bincount(listed)) / len(fans),
        float(fans[listed].mean() / usual_fans) if len(listed) and usual_fans else 0.0,
    )


def padded(
    lists: Array, users: Array, known: Sets, dismissals: Sets, fans: Array, partitions: Array
) -> Array:
    """Fill short lists with the most popular items of each user's partitions, as readers do."""
    ranking = (-fans).argsort(kind="stable")[: np.count_nonzero(fans)]
    rankings: dict[bytes, Array] = {}
    lists = lists.copy()
    for line in np.flatnonzero(lists[:, -1] == NOBODY):
        own, listed = known.of(users[line]), lists[line][lists[line] != NOBODY]
        theirs = np.unique(partitions[own])
        if theirs.tobytes() not in rankings:
            rankings[theirs.tobytes()] = ranking[np.isin(partitions[ranking], theirs)]
        barred = {*own.tolist(), *listed.tolist(), *dismissals.of(users[line]).tolist()}
        head = rankings[theirs.tobytes()][: len(barred) + lists.shape[1]].tolist()
        extra = list(islice((i for i in head if i not in barred), lists.shape[1] - len(listed)))
        lists[line, len(listed) : len(listed) + len(extra)] = extra
    return lists

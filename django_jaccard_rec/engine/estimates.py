"""Choosing the few constants that differ from site to site, by trying them on its newest data."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from django_jaccard_rec.engine.blending import RelatedSpace
from django_jaccard_rec.engine.histories import DAY, Histories
from django_jaccard_rec.engine.holdout import (
    Split,
    following,
    padded,
    recommendations,
    split_by_time,
    split_favourites,
    split_groups,
)
from django_jaccard_rec.engine.next_items import NextItems
from django_jaccard_rec.engine.ranking import NOBODY, Candidates
from django_jaccard_rec.engine.related_lists import RelatedLists
from django_jaccard_rec.engine.same_items import SameItems
from django_jaccard_rec.engine.sets import Array, Sets
from django_jaccard_rec.engine.users import Favourites, UserSpace
from django_jaccard_rec.engine.voting import RelatedTable
from django_jaccard_rec.scoring import Scoring

type Relate = Callable[[Favourites], RelatedSpace]

# The first of each is the default.
CHOICES: dict[str, tuple[Any, ...]] = {
    "history_fading": (0.6, 0.4, 0.8, 1.0),
    "order_matters": (True, False),
    "half_life": (365.0, 1460.0, 90.0, 30.0, 10.0),
    "popularity_prior": (0.0, 0.25, 1.0, 2.0, 4.0),
}
_LENGTH = 20
_FEWEST_USERS, _MOST_USERS = 50, 1000
_FEWEST_CASES, _MOST_CASES = 200, 4000
_MOST_INTERACTIONS = 300_000
# Past this, indexing the items a second time would cost too much of the run.
_MOST_ITEMS_RELATED = 50_000
# The default stays unless another choice beats it by this many standard errors.
_CONVINCING = 1.5


def _best[Value](
    choices: Sequence[Value], results_of: Callable[[Value], Array]
) -> tuple[Value, Array]:
    results = [results_of(choice) for choice in choices]
    gains = [each - results[0] for each in results]
    sure = [gain.mean() > _CONVINCING * gain.std() / len(gain) ** 0.5 for gain in gains]
    best = int(
        np.argmax([gain.mean() * is_sure for gain, is_sure in zip(gains, sure, strict=True)])
    )
    return choices[best], results[best]


def _open(scoring: Scoring, name: str) -> Sequence[Any]:
    return CHOICES[name] if getattr(scoring, name) is None else [getattr(scoring, name)]


def from_groups(
    groups: Histories, same: SameItems, scoring: Scoring, threads: int
) -> dict[str, Any]:
    """`history_fading` and `order_matters`, or nothing if there are too few visits or orders."""
    starts, count = groups.sets.starts, len(same.things)
    newest = groups.between(int(starts.searchsorted(starts[-1] - _MOST_INTERACTIONS)), len(starts))
    split = split_groups(newest, 0.15, _MOST_CASES, np.random.default_rng(0))
    if split.given.row_count < _FEWEST_CASES or None not in (
        scoring.history_fading,
        scoring.order_matters,
    ):
        return {}
    owners, fading_with = np.unique(split.given.members), {}

    def with_order(order_matters: bool) -> Array:
        items = NextItems(split.known, same, replace(scoring, order_matters=order_matters))
        steps, found = items.steps_from(owners, threads), Candidates.for_rows(count)
        lists = items.lists(steps, owners, _LENGTH, found)
        table = RelatedTable.for_items(owners, count, _LENGTH)
        table.keep(lists._replace(rows=lists.rows[:, :_LENGTH], scores=lists.scores[:, :_LENGTH]))
        fading_with[order_matters], results = _best(
            _open(scoring, "history_fading"),
            lambda fading: split.recalls(
                following(split.given, table, same.things, fading, _LENGTH), same.things
            ),
        )
        return results

    order_matters, _ = _best(_open(scoring, "order_matters"), with_order)
    return {"history_fading": fading_with[order_matters], "order_matters": order_matters}


def _recalls(
    split: Split, known: Favourites, scoring: Scoring, related: Relate, threads: int
) -> Callable[..., Array]:
    """A function from changes to `scoring` to each user's recall."""
    things = known.same.things
    space = UserSpace(known, Sets.empty(known.counted.sets.row_count), scoring)
    lists = RelatedLists.blank(lambda: related(known), len(things), _LENGTH, threads)

    def recalls(**changes: Any) -> Array:
        if changes:
            space.rescore(replace(scoring, **changes))
        return split.recalls(recommendations(space, split.owners, lists, _LENGTH, threads), things)

    return recalls


def half_life_of(
    favourites: Histories, same: SameItems, scoring: Scoring, related: Relate, threads: int
) -> dict[str, float]:
    """The `half_life` with which votes best predict the latest days, if the times can tell."""
    times, choices = favourites.times, CHOICES["half_life"]
    if scoring.half_life is not None or not len(times) or np.ptp(times) < min(choices) * DAY:
        return {}
    share = min(max(_MOST_CASES / len(times), 0.1), 0.2)
    split = split_by_time(favourites, share).sample(_MOST_USERS, np.random.default_rng(0))
    if len(split.owners) < _FEWEST_USERS:
        return {}
    known, votes_only = Favourites(split.known, same, scoring), replace(scoring, likeness=0)
    recalls = _recalls(split, known, votes_only, related, threads)
    return {
        "half_life": _best(choices, lambda days: recalls(half_life=days, popularity_prior=0))[0]
    }


def prior_of(
    favourites: Histories, same: SameItems, scoring: Scoring, related: Relate, threads: int
) -> dict[str, float]:
    """The `popularity_prior` that best predicts users' newest favourites, if there are enough."""
    rng, users = np.random.default_rng(0), np.flatnonzero(favourites.sets.lengths() > 1)
    if len(users) < _FEWEST_USERS:
        return {}
    users = np.sort(rng.permutation(users)[:_MOST_USERS])
    split = split_favourites(favourites, users, 0.2, rng, newest=True)
    known, votes_only = Favourites(split.known, same, scoring), replace(scoring, likeness=0)
    recalls, choices = (
        _recalls(split, known, votes_only, related, threads),
        CHOICES["popularity_prior"],
    )
    popular = padded(np.full((len(users), _LENGTH), NOBODY), split.given, known.fans, same)
    if split.recalls(popular, same.things).mean() <= recalls().mean() / 2:
        # Popularity has no chance, so the related lists are not worth computing.
        return {"popularity_prior": choices[0]}
    likeness = scoring.likeness
    if len(same.things) > _MOST_ITEMS_RELATED:
        # Untried against likeness, the prior must not come to outweigh it.
        likeness, choices = 0, tuple(prior for prior in choices if prior <= 1)
    best, _ = _best(choices, lambda prior: recalls(likeness=likeness, popularity_prior=prior))
    return {"popularity_prior": best}

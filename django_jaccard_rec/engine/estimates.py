"""Choosing the few constants that differ from site to site, by trying them on its newest data."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import Any, TypeVar

import numpy as np

from django_jaccard_rec.engine.blending import RelatedSpace
from django_jaccard_rec.engine.histories import DAY, Histories
from django_jaccard_rec.engine.holdout import (
    filled_table,
    following,
    padded,
    recommendations,
    split_favourites,
    split_groups,
)
from django_jaccard_rec.engine.next_items import NextItems
from django_jaccard_rec.engine.ranking import NOBODY, Candidates
from django_jaccard_rec.engine.same_items import SameItems
from django_jaccard_rec.engine.sets import Array, Sets
from django_jaccard_rec.engine.users import Favourites, UserSpace
from django_jaccard_rec.engine.voting import RelatedTable
from django_jaccard_rec.scoring import Scoring

_Value = TypeVar("_Value")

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
# The default stays unless another choice beats it by this many standard errors.
_CONVINCING = 1.5


def _best(choices: Sequence[_Value], results_of: Callable[[_Value], Array]) -> tuple[_Value, Array]:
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


def from_favourites(
    histories: Histories,
    same: SameItems,
    scoring: Scoring,
    related: Callable[[Favourites], RelatedSpace],
    threads: int,
) -> dict[str, Any]:
    """`half_life` and `popularity_prior`, as far as there are enough favourites to tell."""
    rng, last, count = np.random.default_rng(0), histories.last_times(), len(same.things)
    users = rng.permutation(np.flatnonzero(histories.sets.lengths() > 1))
    if len(users) < _FEWEST_USERS or None not in (scoring.half_life, scoring.popularity_prior):
        return {}
    days_idle = (last.max() - last[users]) // DAY
    users = np.sort(users[days_idle.argsort(kind="stable")[:_MOST_USERS]])
    split = split_favourites(histories, users, 0.2, rng, newest=True)
    known, nothing = Favourites(split.known, same, scoring), Sets.empty(len(last))
    space, table = UserSpace(known, nothing, scoring), RelatedTable.for_items(users[:0], count, 1)

    def recalls(**changes: Any) -> Array:
        space.rescore(replace(scoring, **changes))
        return split.recalls(recommendations(space, users, table, _LENGTH, threads), same.things)

    half_lives, found = _open(scoring, "half_life"), {}
    if histories.ages(last.max()).max() < min(CHOICES["half_life"]):
        half_lives = half_lives[:1]
    half_life, by_votes = _best(
        half_lives, lambda days: recalls(half_life=days, likeness=0, popularity_prior=0)
    )
    if len(half_lives) > 1:
        found["half_life"] = half_life
    if scoring.popularity_prior is None:
        found["popularity_prior"] = 0.0
        popular = padded(np.full((len(users), _LENGTH), NOBODY), split.given, known.fans, same)
        # Otherwise popularity has no chance, and the related lists below are not worth their cost.
        if split.recalls(popular, same.things).mean() > by_votes.mean() / 2:
            space.rescore(scoring)
            needed = space.items_needed(users)
            table = filled_table(needed, count, _LENGTH, lambda: related(known), threads)
            found["popularity_prior"], _ = _best(
                CHOICES["popularity_prior"],
                lambda prior: recalls(half_life=half_life, popularity_prior=prior),
            )
    return found

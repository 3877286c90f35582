"""Measuring lists against answers that they were not computed from."""

from abc import ABC, abstractmethod
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from typing import Any, ClassVar

import numpy as np

from django_jaccard_rec.db.paths import fields_along
from django_jaccard_rec.engine.holdout import (
    Split,
    padded,
)
from django_jaccard_rec.engine.ranking import NOBODY
from django_jaccard_rec.engine.related_lists import RelatedLists
from django_jaccard_rec.engine.sets import Array, Sets
from django_jaccard_rec.features import Feature
from django_jaccard_rec.pipeline.data.activity import Activity
from django_jaccard_rec.pipeline.data.catalogue import Catalogue
from django_jaccard_rec.pipeline.data.spaces import Basis, settled
from django_jaccard_rec.pipeline.evaluation.metrics import Metrics, measure
from django_jaccard_rec.recommenders import Recommender
from django_jaccard_rec.scoring import TEXTBOOK, Scoring

FEWEST_CASES = 50
FEWEST_HELD_BACK = 100
# With no caps, one list can cost a pass over all the behaviour. This bounds their product.
_PLAIN_EFFORT = 1_000_000_000
_FEWEST_PLAIN_CASES = 200


@dataclass(frozen=True, kw_only=True)
class Setting:
    catalogue: Catalogue
    activity: Activity
    share: float
    most_cases: int
    length: int
    threads: int
    rng: np.random.Generator


class Trial(ABC):
    """`paths` lead to what is held back. Features that read them would give it away."""

    tunable: ClassVar[dict[str, tuple[float, ...]]]

    def __init__(self, setting: Setting, split: Split, paths: Iterable[str]) -> None:
        self.setting, self.split, self._same = setting, split, setting.activity.same
        self._recommender = recommender = setting.catalogue.recommender
        first = {field for path in paths for field in fields_along(recommender.model, path)[:1]}
        self.left_out = {
            position: feature
            for position, feature in enumerate(recommender.features)
            if any(
                self._gives_away(feature, field, first) for field in _fields(recommender, feature)
            )
        }

    def _gives_away(self, feature: Feature, field: Any, first: set[Any]) -> bool:
        return field in first

    @property
    def is_too_small(self) -> bool:
        wanted = self.split.wanted
        return wanted.row_count < FEWEST_CASES or len(wanted.members) < FEWEST_HELD_BACK

    @abstractmethod
    def for_tuning(self) -> tuple[Trial, Trial]:
        """One trial to choose constants on, and one with other answers to report them on."""

    @abstractmethod
    def _basis(self, scoring: Scoring) -> Basis: ...

    @abstractmethod
    def _lists(self, split: Split, basis: Basis, scoring: Scoring) -> Array: ...

    @cached_property
    def estimates(self) -> dict[str, Any]:
        scoring = self._recommender.scoring
        return self._basis(scoring).estimates(scoring, self.setting.threads)

    @cached_property
    def _people(self) -> Array:
        return np.bincount(
            self.split.known.pooled(self._same).sets.members, minlength=len(self._same.things)
        )

    def of_scoring(self, scoring: Scoring) -> Metrics:
        scoring = settled(scoring, self.estimates)
        basis = self._basis(scoring)
        return self._measure(self._padded(self._lists(self.split, basis, scoring), basis, scoring))

    def of_textbook(self) -> Metrics:
        events = sum(len(each.times) for each in self.setting.catalogue.behaviour.events.values())
        most = max(_PLAIN_EFFORT // max(events, 1), _FEWEST_PLAIN_CASES)
        split = self.split.sample(most, self.setting.rng)
        return self._measure(self._lists(split, self._basis(TEXTBOOK), TEXTBOOK), split)

    def of_most_popular(self) -> Metrics:
        blank = np.full((self.split.given.row_count, self.setting.length), NOBODY)
        return self._measure(
            padded(blank, self.split.given, self._people, self._same, self._barred())
        )

    def _padded(self, lists: Array, basis: Basis, scoring: Scoring) -> Array:
        return lists

    def _barred(self) -> Sets | None:
        return None

    def _measure(self, lists: Array, split: Split | None = None) -> Metrics:
        return measure(lists, split or self.split, self._same.things, self._people)

    def _related(self, basis: Basis, scoring: Scoring, length: int) -> RelatedLists:
        count, threads = len(self._same.things), self.setting.threads
        return RelatedLists.blank(lambda: basis.related(scoring), count, length, threads)


def _fields(recommender: Recommender, feature: Feature) -> list[Any]:
    source = recommender.own_favourites if feature.reads_favourites else feature
    paths = source.lookups if source else ()
    return [field for path in paths for field in fields_along(recommender.model, path)]

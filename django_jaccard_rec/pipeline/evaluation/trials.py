"""What lists can be tried against: favourites, the next item of a visit or order, and links."""

from typing import Any

import numpy as np

from django_jaccard_rec.engine.histories import Histories, rows_from
from django_jaccard_rec.engine.holdout import (
    Split,
    following,
    padded,
    recommendations,
    split_favourites,
    split_groups,
)
from django_jaccard_rec.engine.sets import Array, Sets
from django_jaccard_rec.engine.users import Favourites, UserSpace
from django_jaccard_rec.features import Feature
from django_jaccard_rec.models import Favourite
from django_jaccard_rec.pipeline.data.spaces import Basis
from django_jaccard_rec.pipeline.evaluation.trial import Setting, Trial
from django_jaccard_rec.pipeline.evaluation.tuning import NEXT_ITEM, PERSONAL, RELATED
from django_jaccard_rec.scoring import Scoring


class FavouritesTrial(Trial):
    tunable = PERSONAL

    def __init__(self, setting: Setting, favourites: Histories, *, newest: bool) -> None:
        users = np.flatnonzero(favourites.sets.lengths() > 1)
        split = split_favourites(favourites, users, setting.share, setting.rng, newest=newest)
        own, self._newest = setting.catalogue.recommender.own_favourites, newest
        sample = split.sample(setting.most_cases, setting.rng)
        super().__init__(setting, sample, own.lookups if own else ())

    def _gives_away(self, feature: Feature, field: Any, first: set[Any]) -> bool:
        # Fans is given only what is known.
        return not feature.reads_favourites and (field in first or field.related_model is Favourite)

    def for_tuning(self) -> tuple[Trial, Trial]:
        return FavouritesTrial(self.setting, self.split.known, newest=self._newest), self

    def _basis(self, scoring: Scoring) -> Basis:
        known = Favourites(self.split.known, self._same, scoring)
        return Basis(self.setting.catalogue, self.setting.activity, known, None, self.left_out)

    def _lists(self, split: Split, basis: Basis, scoring: Scoring) -> Array:
        space = UserSpace(basis.favourites, self.setting.activity.people.dismissals, scoring)
        related = self._related(basis, scoring, self._recommender.stored)
        return recommendations(
            space, split.owners, related, self.setting.length, self.setting.threads
        )

    def _barred(self) -> Sets:
        return rows_from(self.setting.activity.people.dismissals, self.split.owners)

    def _padded(self, lists: Array, basis: Basis, scoring: Scoring) -> Array:
        if not self._recommender.pad_recommended:
            return lists
        return padded(
            lists, self.split.given, basis.popularity(scoring).scores(), self._same, self._barred()
        )


class NextItemTrial(Trial):
    """`groups` are those of the feature at `position`."""

    tunable = NEXT_ITEM

    def __init__(self, setting: Setting, position: int, groups: Histories) -> None:
        self._position, feature = position, setting.catalogue.recommender.features[position]
        split = split_groups(groups, setting.share, setting.most_cases, setting.rng)
        super().__init__(setting, split, feature.lookups)
        self.left_out.pop(position, None)

    def for_tuning(self) -> tuple[Trial, Trial]:
        return NextItemTrial(self.setting, self._position, self.split.known), self

    def _basis(self, scoring: Scoring) -> Basis:
        known = {self._position: self.split.known}
        return Basis(self.setting.catalogue, self.setting.activity, None, known, self.left_out)

    def _lists(self, split: Split, basis: Basis, scoring: Scoring) -> Array:
        table = self._related(basis, scoring, self._recommender.stored).of(split.given.members)
        fading = scoring.history_fading or 0
        return following(split.given, table, self._same.things, fading, self.setting.length)


class LinksTrial(Trial):
    """`links` has a pair of rows on each line. A link counts in both directions."""

    tunable = RELATED

    def __init__(self, setting: Setting, links: Array, paths: list[str]) -> None:
        things, self._paths = setting.activity.same.things, paths
        links = links[things[links[:, 0]] != things[links[:, 1]]]
        self._links = np.unique(np.sort(links), axis=0)
        wanted = Sets.from_pairs(links.ravel(), things[links[:, ::-1].ravel()], len(things))
        items = np.flatnonzero(wanted.lengths())
        given, known = Sets(np.arange(len(items) + 1), items), setting.activity.people.counting
        split = Split(known.histories, given, rows_from(wanted, items), items)
        super().__init__(setting, split.sample(setting.most_cases, setting.rng), paths)

    def for_tuning(self) -> tuple[Trial, Trial]:
        links = self.setting.rng.permutation(self._links)
        first, second = (LinksTrial(self.setting, links[at::2], self._paths) for at in (0, 1))
        return first, second

    def _basis(self, scoring: Scoring) -> Basis:
        return Basis(self.setting.catalogue, self.setting.activity, left_out=self.left_out)

    def _lists(self, split: Split, basis: Basis, scoring: Scoring) -> Array:
        return self._related(basis, scoring, self.setting.length).of(split.owners).rows

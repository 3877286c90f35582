"""A catalogue's items and users, indexed for the engine."""

from collections.abc import Collection
from dataclasses import replace
from functools import cached_property, partial
from math import inf
from typing import Any

import numpy as np

from django_jaccard_rec.engine.blending import NextFeature, RelatedSpace
from django_jaccard_rec.engine.estimates import CHOICES, from_groups, half_life_of, prior_of
from django_jaccard_rec.engine.histories import Histories
from django_jaccard_rec.engine.next_items import NextItems
from django_jaccard_rec.engine.popularity import Popularity
from django_jaccard_rec.engine.ranking import Lists
from django_jaccard_rec.engine.sets import Array, Sets
from django_jaccard_rec.engine.threads import side_by_side
from django_jaccard_rec.engine.users import Favourites, UserSpace
from django_jaccard_rec.engine.voting import RelatedTable
from django_jaccard_rec.pipeline.data.activity import Activity
from django_jaccard_rec.pipeline.data.catalogue import Catalogue, item_space
from django_jaccard_rec.scoring import Scoring


class Basis:
    """What lists are computed from: all of a catalogue's behaviour, or what is not held back."""

    def __init__(
        self,
        catalogue: Catalogue,
        activity: Activity,
        favourites: Favourites | None = None,
        groups: dict[int, Histories] | None = None,
        left_out: Collection[int] = (),
    ) -> None:
        self.catalogue, self.activity, self.left_out = catalogue, activity, left_out
        self.favourites = favourites or activity.people.counting
        self.groups = {at: each.histories for at, each in activity.groups.items()} | (groups or {})
        self.groups |= {at: self.groups[at].between(0, 0) for at in left_out if at in self.groups}

    def related(self, scoring: Scoring) -> RelatedSpace:
        features, same = self.catalogue.recommender.features, self.activity.same
        compared = self.activity.compared_sets(scoring, self.favourites, self.groups)
        compared |= dict.fromkeys(self.left_out, Sets.empty(len(same.things)))
        others = (each.weight for at, each in enumerate(features) if at not in self.groups)
        boost = scoring.next_item_boost / max(others, default=1)
        following = [
            NextFeature(at, features[at].weight * boost, NextItems(groups, same, scoring))
            for at, groups in self.groups.items()
            if boost
        ]
        return RelatedSpace(item_space(self.catalogue, scoring, compared), following, same, scoring)

    def popularity(self, scoring: Scoring) -> Popularity:
        groups = (each for at, each in self.activity.groups.items() if at not in self.left_out)
        sources = [self.favourites.pooled, *(each.people for each in groups)]
        return Popularity(sources, len(self.catalogue.items), scoring)

    def estimates(self, scoring: Scoring, threads: int) -> dict[str, Any]:
        """The constants that differ by site, as JSON. `measured` names those the data chose."""
        same = self.activity.same
        found: dict[str, Any] = {}
        if self.groups and scoring.next_item_boost:
            largest = max(self.groups.values(), key=lambda groups: len(groups.times))
            found |= from_groups(largest, same, scoring, threads)

        def related(known: Favourites) -> RelatedSpace:
            basis = Basis(self.catalogue, self.activity, known, self.groups, self.left_out)
            return basis.related(settled(scoring, found))

        favourites = self.favourites.histories
        found |= half_life_of(favourites, same, scoring, related, threads)
        if scoring.popularity_prior is None:
            found |= prior_of(favourites, same, settled(scoring, found), related, threads)
        chosen = settled(scoring, found)
        names = [name for name in CHOICES if self.groups or name != "order_matters"]
        values = {name: getattr(chosen, name) for name in names}
        measured = [name for name in found if getattr(scoring, name) is None]
        return {name: None if v == inf else v for name, v in values.items()} | {
            "measured": measured
        }


def settled(scoring: Scoring, estimates: dict[str, Any]) -> Scoring:
    """With an estimate, or else the default, for each constant that the site left open."""
    names = [name for name in CHOICES if getattr(scoring, name) is None]
    return replace(scoring, **{name: estimates.get(name, CHOICES[name][0]) for name in names})


class Spaces:
    """`estimates` are those of the last full run, or `None` to make them afresh."""

    def __init__(
        self, catalogue: Catalogue, threads: int, estimates: dict[str, Any] | None = None
    ) -> None:
        self._catalogue, self.activity = catalogue, Activity(catalogue)
        self.people = self.activity.people
        self.basis = basis = Basis(catalogue, self.activity)
        declared = catalogue.recommender.scoring
        self.estimates = basis.estimates(declared, threads) if estimates is None else estimates
        self.scoring = settled(declared, self.estimates)
        users = partial(UserSpace, basis.favourites, self.people.dismissals, self.scoring)
        self.items, self.users = side_by_side(lambda: basis.related(self.scoring), users, threads)
        self._common: list[Lists] = []

    @cached_property
    def fingerprints(self) -> Array:
        """A hash of all that each item's list is computed from, but for visits."""
        hashes: Array = self._catalogue.fingerprints() + self.activity.fingerprints()
        return hashes

    def table_for(self, users: Array) -> RelatedTable:
        """Room for the related lists that these users' recommendations draw on."""
        items, length = len(self._catalogue.items), self._catalogue.recommender.stored
        needed = self.users.items_needed(users)
        if len(users) == len(self.people.users) and len(needed) > items // 4:
            needed = np.arange(items)  # Most of the others will be on some user's shortlist.
        table = RelatedTable.for_items(needed, items, length)
        for lists in self._common:
            table.make_room(lists.owners)
            table.keep(lists)
        return table

    def prepare_for_shards(self, shards: int, threads: int) -> None:
        """Compute once the related lists that the users of most shards will draw on."""
        owners, length = self.users.items_needed_by_most(shards), self._catalogue.recommender.stored
        lists = self.items.related(owners, length, threads, lambda of: of, with_shares=False)
        self._common = list(lists)

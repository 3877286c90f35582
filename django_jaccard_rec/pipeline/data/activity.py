"""A catalogue's behaviour as it counts: by user, visit and order, and without inactive users."""

from typing import NamedTuple

import numpy as np
from django.contrib.auth import get_user_model

from django_jaccard_rec.db.keys import INTEGER, key_kind
from django_jaccard_rec.engine.histories import Histories, numbered, rows_from
from django_jaccard_rec.engine.same_items import SameItems
from django_jaccard_rec.engine.sets import Array, Sets
from django_jaccard_rec.engine.users import Favourites
from django_jaccard_rec.features.interactions import Dismissals, Interactions
from django_jaccard_rec.pipeline.data.behaviour import Events
from django_jaccard_rec.pipeline.data.catalogue import Catalogue
from django_jaccard_rec.pipeline.data.numbering import KeyRows, scramble
from django_jaccard_rec.scoring import Scoring


class Groups(NamedTuple):
    """Visits or orders, from the one that began first."""

    histories: Histories  # Of things.
    codes: Array
    people: Histories  # The same, with all the groups of one user as one.


class UserFavourites:
    """The catalogue from the users' side. Only active users with a favourite in it have a row."""

    def __init__(self, catalogue: Catalogue, same: SameItems) -> None:
        recommender, known = catalogue.recommender, catalogue.behaviour.user_keys
        events = _active(catalogue, recommender.fans)
        codes, numbers = numbered(events.actors)
        if key_kind(get_user_model()) is INTEGER:
            order = codes.argsort()
            self.users = KeyRows(codes[order].tolist())
        else:
            keys = [known[code] for code in codes.tolist()]
            order = np.array(sorted(range(len(keys)), key=keys.__getitem__), np.intp)
            self.users = KeyRows([keys[number] for number in order.tolist()])
        rows = order.argsort().astype(np.int32)
        self.codes = codes[order]
        histories = Histories.of(rows[numbers], events.items, events.times).distinct(at_first=False)
        self.counting = Favourites(histories, same, recommender.scoring)
        self.favourites = histories.sets

        dismissed = catalogue.behaviour.events[Dismissals(recommender.model)]
        dismissed = dismissed.keep(np.isin(dismissed.actors, codes))
        by_code = self.codes.argsort()
        owners = by_code[self.codes.searchsorted(dismissed.actors, sorter=by_code)]
        self.dismissals = Sets.from_pairs(owners, dismissed.items, len(codes))

        # A favourite also changes when its item gains or loses enough fans to count.
        items = catalogue.items.codes + catalogue.partition_codes()
        items = scramble(items + scramble(catalogue.items.codes[same.things]))
        items += self.counting.fans[same.things] > 0
        liked = items[self.favourites.members]
        liked *= histories.times.view(np.uint64) << np.uint64(1) | np.uint64(1)
        liked = np.add.reduceat(liked, self.favourites.starts[:-1])  # Every user has some.
        self.fingerprints = scramble(liked) + self.dismissals.sums(items)


class Activity:
    """`groups` holds those of each feature but `Fans`, by its position."""

    def __init__(self, catalogue: Catalogue) -> None:
        self._recommender = recommender = catalogue.recommender
        self.same = SameItems.of(catalogue.partitions, catalogue.groups)
        self.people = UserFavourites(catalogue, self.same)
        self.groups: dict[int, Groups] = {}
        self._fans = [at for at, each in enumerate(recommender.features) if each.reads_favourites]
        for position, feature in enumerate(recommender.features):
            if (source := feature.interactions(recommender)) and position not in self._fans:
                self.groups[position] = self._groups(catalogue, source)

    def _groups(self, catalogue: Catalogue, source: Interactions) -> Groups:
        events = _active(catalogue, source)
        (codes, numbers), things = numbered(events.actors), self.same.things[events.items]
        histories = Histories.of(numbers, things, events.times).distinct(at_first=True)
        if not any(relation.owner for relation in source.relations()):
            return Groups(histories, codes, histories)
        _, persons = numbered(catalogue.behaviour.people(codes))
        people = Histories.of(persons[numbers], things, events.times).distinct(at_first=True)
        holders = people.holders(len(self.same.things), self._recommender.scoring.min_people)
        return Groups(histories.among(holders), codes, people)

    def terms(self, position: int) -> tuple[Sets, Array]:
        """Each item's users or groups, and for each of those a code that is the same anywhere."""
        if position in self._fans:
            return self.by_item(self.people.counting.counted), self.people.codes
        histories, codes, _ = self.groups[position]
        return self._group_terms(histories, self._recommender.scoring), codes

    def compared_sets(
        self,
        scoring: Scoring | None = None,
        favourites: Favourites | None = None,
        groups: dict[int, Histories] | None = None,
    ) -> dict[int, Sets]:
        """By position, the terms that Jaccard compares. The arguments replace the site's own."""
        scoring, counted = scoring or self._recommender.scoring, favourites or self.people.counting
        sets = {position: self.by_item(counted.counted) for position in self._fans}
        for position, own in self.groups.items() if not scoring.next_item_boost else ():
            sets[position] = self._group_terms((groups or {}).get(position, own.histories), scoring)
        return sets

    def _group_terms(self, histories: Histories, scoring: Scoring) -> Sets:
        holders = histories.holders(len(self.same.things), scoring.min_people)
        return self.by_item(histories.newest(scoring.max_group_size).among(holders))

    def by_item(self, histories: Histories) -> Sets:
        sets = histories.sets.transpose(len(self.same.things))
        return rows_from(sets, self.same.things) if self.same.any_grouped else sets

    def fingerprints(self) -> Array:
        """A hash of each item's users and groups. Visits are no change: only a full run is due."""
        hashes = np.zeros(len(self.same.things), np.uint64)
        sources = [(self.people.counting.counted, self.people.codes)] * bool(self._fans)
        features, fewest = self._recommender.features, self._recommender.scoring.min_people
        sources += [
            (histories.among(histories.holders(len(hashes), fewest)), codes)
            for position, (histories, codes, _) in self.groups.items()
            if not features[position].reads_views
        ]
        for (sets, _), codes in sources:
            np.add.at(hashes, sets.members, scramble(~codes.view(np.uint64)).repeat(sets.lengths()))
            hashes = scramble(hashes)
        return hashes[self.same.things]


def _active(catalogue: Catalogue, source: Interactions) -> Events:
    events, inactive = catalogue.behaviour.events[source], catalogue.behaviour.inactive
    if len(inactive) and any(relation.has_users for relation in source.relations()):
        return events.keep(~np.isin(catalogue.behaviour.people(events.actors), inactive))
    return events

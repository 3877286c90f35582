"""One recommender's data in arrays, read once and then kept up to date item by item."""

from collections.abc import Callable, Collection
from itertools import chain
from typing import Any

import numpy as np
from django.db import router
from django.db.models import QuerySet

from django_jaccard_rec.db.keys import Key
from django_jaccard_rec.engine.items import FeatureSets
from django_jaccard_rec.engine.ranking import NOBODY
from django_jaccard_rec.engine.sets import Array, Sets
from django_jaccard_rec.features import Fans, Feature, LinkFeature, Terms
from django_jaccard_rec.models import Dismissal
from django_jaccard_rec.pipeline.data.membership import Membership, read_membership
from django_jaccard_rec.pipeline.data.numbering import (
    KeyRows,
    Vocabulary,
    codes_of,
    rows_of,
    scramble,
)
from django_jaccard_rec.recommenders import Recommender

# Short queries, since on SQLite a read holds up the site's writes.
ITEMS_PER_QUERY = 5000


class _Dismissers(LinkFeature):
    kind = "dismissers"
    column = "user_id"

    def links(self, recommender: Recommender) -> QuerySet[Any]:
        return Dismissal.objects.of_model(recommender.model)


class Column:
    """Each item's terms for one feature."""

    def __init__(self, feature: Feature, vocabulary: Vocabulary | None = None) -> None:
        self.feature = feature
        self.vocabulary = Vocabulary() if vocabulary is None else vocabulary
        self.sets = Sets.empty(0)
        self._pending: list[tuple[Array, Array]] = []

    def carry_over(self, moved: Array) -> None:
        """Start an update. `moved` gives each old row's new one, or NOBODY to drop its terms."""
        rows = moved[self.sets.rows()]
        self._pending = [(rows[rows != NOBODY], self.sets.members[rows != NOBODY])]

    def add(self, terms: Terms, items: KeyRows) -> None:
        rows = np.fromiter(map(items.row_of.__getitem__, terms), np.int32)
        rows = rows.repeat(np.fromiter(map(len, terms.values()), np.intp))
        self._pending.append((rows, self.vocabulary.numbers(chain.from_iterable(terms.values()))))

    def finish(self, item_count: int) -> None:
        rows, terms = map(np.concatenate, zip(*self._pending, strict=True))
        self.sets, self._pending = Sets.from_pairs(rows, terms, item_count), []


class Catalogue:
    def __init__(self, recommender: Recommender) -> None:
        self.recommender = recommender
        self.items = KeyRows([])
        self.partitions = np.empty(0, np.int32)
        self.partition_labels = Vocabulary()
        self.fans = Column(Fans())
        self.dismissers = Column(_Dismissers(), self.fans.vocabulary)
        self.columns = [
            self.fans if isinstance(feature, Fans) else Column(feature)
            for feature in recommender.features
        ]

    @classmethod
    def read(cls, recommender: Recommender, membership: Membership | None = None) -> "Catalogue":
        catalogue = cls(recommender)
        catalogue.update(membership or read_membership(recommender))
        return catalogue

    def update(
        self,
        membership: Membership,
        changed: Collection[Key] = (),
        advance: Callable[[int], None] = lambda count: None,
    ) -> None:
        """Take on the given items, reading those that are new or changed."""
        items = self.items if membership.keys == self.items.keys else KeyRows(membership.keys)
        moved = rows_of(self.items.keys, items.row_of)
        outdated = rows_of(changed, self.items.row_of)
        moved[outdated[outdated != NOBODY]] = NOBODY
        unread = np.ones(len(items), bool)
        unread[moved[moved != NOBODY]] = False

        self.items = items
        self.partitions = self.partition_labels.numbers(membership.partitions or [""] * len(items))
        columns = list(dict.fromkeys([*self.columns, self.fans, self.dismissers]))
        for column in columns:
            column.carry_over(moved)
        keys = [items.keys[row] for row in np.flatnonzero(unread).tolist()]
        sources = {}
        for column in columns:
            using = router.db_for_write(column.feature.table(self.recommender))
            # Asking first saves nothing where one query reads all the items.
            if len(keys) > ITEMS_PER_QUERY and column.feature.is_unused(self.recommender, using):
                continue
            sources[column] = using
        for start in range(0, len(keys), ITEMS_PER_QUERY):
            batch = keys[start : start + ITEMS_PER_QUERY]
            for column, using in sources.items():
                column.add(column.feature.read(self.recommender, batch, using), items)
            advance(len(batch))
        for column in columns:
            column.finish(len(items))

    def feature_sets(self) -> list[FeatureSets]:
        return [
            FeatureSets(feature.kind, feature.weight, column.sets)
            for feature, column in zip(self.recommender.features, self.columns, strict=True)
        ]

    def fingerprints(self) -> Array:
        """A hash of each item's terms and partition."""
        hashes = self.partition_codes()
        for column in self.columns:
            terms = column.sets.sums(column.vocabulary.codes()[column.sets.members])
            hashes = scramble(hashes + terms)
        return hashes

    def partition_codes(self) -> Array:
        return codes_of(list(self.partition_labels))[self.partitions]


class UserFavourites:
    """The catalogue from the users' side. Only users with a favourite in it have a row."""

    def __init__(self, catalogue: Catalogue) -> None:
        known = list(catalogue.fans.vocabulary)
        active = np.flatnonzero(np.bincount(catalogue.fans.sets.members))
        self.users = KeyRows(sorted([known[number] for number in active.tolist()]))
        row_of_number = rows_of(known, self.users.row_of)

        def by_user(sets: Sets) -> Sets:
            sets = sets.keep(row_of_number[sets.members] != NOBODY)
            return Sets.from_pairs(row_of_number[sets.members], sets.rows(), len(self.users))

        self.favourites = by_user(catalogue.fans.sets)
        self.dismissals = by_user(catalogue.dismissers.sets)
        items = scramble(catalogue.items.codes + catalogue.partition_codes())
        liked = self.favourites.sums(items[self.favourites.members])
        self.fingerprints = scramble(liked) + self.dismissals.sums(items[self.dismissals.members])

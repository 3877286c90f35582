"""One recommender's data in arrays, read once and then kept up to date item by item."""

from collections.abc import Callable, Collection

import numpy as np

from django_jaccard_rec.db.keys import Key
from django_jaccard_rec.engine.items import FeatureSets
from django_jaccard_rec.engine.ranking import NOBODY
from django_jaccard_rec.engine.sets import Array
from django_jaccard_rec.features.behaviour import BehaviourFeature
from django_jaccard_rec.pipeline.data.behaviour import Behaviour
from django_jaccard_rec.pipeline.data.columns import Column, Update, update_columns
from django_jaccard_rec.pipeline.data.membership import Membership, read_membership
from django_jaccard_rec.pipeline.data.numbering import (
    KeyRows,
    Vocabulary,
    codes_of,
    rows_of,
    scramble,
)
from django_jaccard_rec.recommenders import Recommender


class Catalogue:
    def __init__(self, recommender: Recommender) -> None:
        self.recommender = recommender
        self.items = KeyRows([])
        self.partitions = np.empty(0, np.int32)
        self.partition_labels = Vocabulary()
        self.groups = np.empty(0, np.int32)  # By `same_as`. NOBODY for an item in none.
        self.dates: Array | None = None  # In days, or NaN.
        self.behaviour = Behaviour()
        self.columns = [
            self.behaviour.column_for(each) if isinstance(each, BehaviourFeature) else Column(each)
            for each in recommender.features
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
        threads: int = 1,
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
        self.groups = np.full(len(items), NOBODY, np.int32)
        if membership.groups:
            self.groups = Vocabulary({None: 0}).numbers(membership.groups) - 1
        if self.recommender.date_field:
            self.dates = np.array(membership.dates, float)
        keys = [items.keys[row] for row in np.flatnonzero(unread).tolist()]
        update = Update(self.recommender, items, moved, keys, threads, advance)
        self.behaviour.update(update)
        update_columns([each for each in self.columns if each is not self.behaviour.fans], update)

    def feature_sets(self) -> list[FeatureSets]:
        return [
            FeatureSets(feature.kind, feature.boosted_weight(self.recommender.scoring), column.sets)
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

"""One recommender's data in arrays, read once and then kept up to date item by item."""

from collections.abc import Callable, Collection, Mapping
from functools import partial

import numpy as np

from django_jaccard_rec.db.keys import Key
from django_jaccard_rec.engine.items import ItemSpace
from django_jaccard_rec.engine.ranking import NOBODY
from django_jaccard_rec.engine.sets import Array, Sets
from django_jaccard_rec.engine.streams import Texts
from django_jaccard_rec.engine.weighing import FeatureTerms
from django_jaccard_rec.features import Feature
from django_jaccard_rec.pipeline.data.behaviour import Behaviour
from django_jaccard_rec.pipeline.data.columns import Update, make_column, update_columns
from django_jaccard_rec.pipeline.data.membership import Membership, read_membership
from django_jaccard_rec.pipeline.data.numbering import (
    KeyRows,
    Vocabulary,
    codes_of,
    scramble,
)
from django_jaccard_rec.pipeline.data.text_column import TextColumn
from django_jaccard_rec.recommenders import Recommender
from django_jaccard_rec.scoring import Scoring


class Catalogue:
    def __init__(self, recommender: Recommender) -> None:
        self.recommender = recommender
        self.items = KeyRows([])
        self.partitions = np.empty(0, np.int32)
        self.partition_names: tuple[str, ...] = ()
        self.partition_labels = Vocabulary()
        self.groups = np.empty(0, np.int32)  # By `same_as`. NOBODY for an item in none.
        self.group_labels = Vocabulary()
        self.dates: Array | None = None  # In days, or NaN.
        self.behaviour = Behaviour()
        self.columns = list(map(make_column, recommender.features))

    @classmethod
    def read(cls, recommender: Recommender, membership: Membership | None = None) -> Catalogue:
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
        moved = items.rows(self.items.keys)
        moved[np.isin(moved, items.rows(list(changed)))] = NOBODY
        unread = np.ones(len(items), bool)
        unread[moved[moved != NOBODY]] = False

        self.items, self.partition_names = items, membership.partition_names
        if membership.partitions or not items:
            self.partitions = self.partition_labels.numbers(membership.partitions)
        else:
            self.partitions = np.full(len(items), self.partition_labels[()], np.int32)
        self.groups = np.full(len(items), NOBODY, np.int32)
        if membership.groups:
            self.group_labels = Vocabulary({None: 0})
            self.groups = self.group_labels.numbers(membership.groups) - 1
        if self.recommender.date_field:
            self.dates = np.array(membership.dates, float)
        keys = [items.keys[row] for row in np.flatnonzero(unread).tolist()]
        update = Update(self.recommender, items, moved, keys, threads, advance)
        self.behaviour.update(update)
        update_columns(self.columns, update)

    def fingerprints(self) -> Array:
        """A hash of each item's terms, partition, group and date."""
        hashes = self.partition_codes()
        parts = [column.hashes() for column in self.columns]
        if self.group_labels:
            parts.append(codes_of([label or "" for label in self.group_labels])[self.groups + 1])
        if self.dates is not None:
            parts.append(self.dates.view(np.uint64))
        for part in parts:
            hashes = scramble(hashes + part)
        return hashes

    def partition_codes(self) -> Array:
        return codes_of(list(self.partition_labels))[self.partitions]


def weighted(feature: Feature, terms: Sets | Texts, scoring: Scoring) -> FeatureTerms:
    boost = feature.boosted_weight(scoring) / feature.weight
    return FeatureTerms(float(feature.weight), terms, boost)


def item_space(catalogue: Catalogue, scoring: Scoring, behaviour: Mapping[int, Sets]) -> ItemSpace:
    """`behaviour` has terms by feature position, which take the place of the columns'."""
    features, items = [], scramble(catalogue.items.codes + catalogue.partition_codes())
    for position, column in enumerate(catalogue.columns):
        feature = weighted(column.feature, behaviour.get(position) or column.terms(), scoring)
        if isinstance(column, TextColumn):
            hashes = scramble(items + column.hashes())
            feature = feature._replace(choose=partial(column.chooser.choose, hashes))
        features.append(feature)
    groups, dates = catalogue.groups, catalogue.dates
    return ItemSpace(features, catalogue.partitions, scoring, groups=groups, dates=dates)

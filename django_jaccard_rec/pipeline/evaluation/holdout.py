"""Holding back favourites, and measuring how well they are predicted. Nothing is written."""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np
from django.db import router

from django_jaccard_rec.db.keys import KeyIn
from django_jaccard_rec.db.paths import fields_along
from django_jaccard_rec.engine.items import FeatureSets, ItemSpace
from django_jaccard_rec.engine.ranking import NOBODY
from django_jaccard_rec.engine.sets import Array, Sets
from django_jaccard_rec.engine.users import UserSpace
from django_jaccard_rec.engine.voting import RelatedTable
from django_jaccard_rec.features import Feature
from django_jaccard_rec.models import Favourite
from django_jaccard_rec.pipeline.data.behaviour import UserFavourites
from django_jaccard_rec.pipeline.data.catalogue import Catalogue
from django_jaccard_rec.pipeline.data.columns import ITEMS_PER_QUERY
from django_jaccard_rec.pipeline.data.numbering import rows_of, scramble
from django_jaccard_rec.pipeline.evaluation.metrics import Metrics, measure, padded
from django_jaccard_rec.recommenders import Recommender
from django_jaccard_rec.scoring import Scoring

FEWEST_USERS = 50
FEWEST_HELD_BACK = 100


@dataclass(frozen=True)
class Split:
    known: Sets
    held_back: Sets
    users: Array  # Those who are measured.

    @property
    def is_too_small(self) -> bool:
        return len(self.users) < FEWEST_USERS or len(self.held_back.members) < FEWEST_HELD_BACK


class Evaluation:
    def __init__(
        self, recommender: Recommender, *, newest: bool, seed: int, length: int, threads: int
    ) -> None:
        self._catalogue = Catalogue.read(recommender)
        self._tastes = UserFavourites(
            self._catalogue.behaviour, self._catalogue.items, self._catalogue.partition_codes()
        )
        self._seed, self._length, self._threads = seed, length, threads
        self.recommender = recommender
        self.favourites = self._tastes.favourites
        self.left_out = [
            each for each in recommender.features if _reads_favourites(recommender, each)
        ]
        self._priority = self._random_order()
        if newest:
            # Equal times, as after an import, stay in their random order.
            self._priority[np.lexsort((self._priority, self._times()))] = np.arange(
                len(self._priority)
            )

    def _random_order(self) -> Array:
        users = scramble(self._tastes.users.codes + np.uint64(self._seed % 2**64))
        items = self._catalogue.items.codes[self.favourites.members]
        return (scramble(users[self.favourites.rows()] + items) >> np.uint64(33)).astype(np.int64)

    def _times(self) -> Array:
        items, numbers = self._catalogue.items, self.favourites.pair_numbers()
        times = np.zeros(len(numbers))
        table = self.recommender.fans.querysets()[0].using(router.db_for_write(Favourite))
        for start in range(0, len(items), ITEMS_PER_QUERY):
            batch = table.filter(KeyIn("item_key", items.keys[start : start + ITEMS_PER_QUERY]))
            if rows := list(batch.values_list("actor_key", "item_key", "time")):
                users, keys, created = zip(*rows, strict=True)
                wanted = rows_of(users, self._tastes.users.row_of).astype(np.int64) << 32
                wanted |= rows_of(keys, items.row_of)
                at = numbers.searchsorted(wanted).clip(max=len(numbers) - 1)
                found = numbers[at] == wanted  # Not so for one made since the catalogue was read.
                times[at[found]] = np.array([time.timestamp() for time in created])[found]
        return times

    def split(self, favourites: Sets, share: float, most_users: int) -> Split:
        """Hold back a share of each user's favourites: at least one, and never all."""
        positions = self.favourites.pair_numbers().searchsorted(favourites.pair_numbers())
        rows, lengths = favourites.rows(), favourites.lengths()
        order = (rows.astype(np.int64) << 32 | self._priority[positions]).argsort(kind="stable")
        counts = np.minimum(np.maximum(np.rint(lengths * share), 1), lengths - 1).astype(np.int64)
        held = np.empty(len(order), bool)
        held[order] = np.arange(len(order)) >= (favourites.starts[1:] - counts)[rows]
        users = np.flatnonzero(counts > 0)
        if len(users) > most_users:
            users = np.sort(np.random.default_rng(self._seed).choice(users, most_users, False))
        return Split(favourites.keep(~held), favourites.keep(held), users)

    def _features(self, known: Sets) -> list[FeatureSets]:
        count, features = len(self._catalogue.items), self._catalogue.feature_sets()
        for at, feature in enumerate(self.recommender.features):
            if feature in self.left_out:
                features[at] = features[at]._replace(sets=Sets.empty(count))
            elif feature.kind == "fans":
                features[at] = features[at]._replace(sets=known.transpose(count))
        return features

    def of_scoring(self, split: Split, scoring: Scoring, *, pad: bool) -> Metrics:
        partitions, stored = self._catalogue.partitions, self.recommender.stored
        users = UserSpace(split.known, self._tastes.dismissals, partitions, scoring)
        table = RelatedTable.for_items(users.items_needed(split.users), len(partitions), stored)
        if table.missing.any():
            ItemSpace(self._features(split.known), partitions, scoring).fill(table, self._threads)
        batches: Iterable[Array] = users.recommend(
            split.users, table, self._length, self._threads, lambda _, lists: lists.rows
        )
        return self._measure(split, np.concatenate(list(batches)), pad=pad)

    def of_most_popular(self, split: Split) -> Metrics:
        return self._measure(split, np.full((len(split.users), self._length), NOBODY), pad=True)

    def _measure(self, split: Split, lists: Array, *, pad: bool) -> Metrics:
        partitions = self._catalogue.partitions
        fans = np.bincount(split.known.members, minlength=len(partitions))
        if pad:
            lists = padded(
                lists, split.users, split.known, self._tastes.dismissals, fans, partitions
            )
        return measure(lists, split.users, split.held_back, fans)


def _reads_favourites(recommender: Recommender, feature: Feature) -> bool:
    """Whether a feature other than `Fans` would see the favourites that are held back."""
    source = fields_along(recommender.model, recommender.favourites or "")[:1]
    return any(
        field in source or field.related_model is Favourite
        for lookup in feature.lookups
        for field in fields_along(recommender.model, lookup)
    )

"""The stages of one run. Full, partial and sharded runs differ only in the owners they pick."""

from collections.abc import Collection
from contextlib import AbstractContextManager

import numpy as np

from django_jaccard_rec.db.keys import key_kind, type_id, type_ids_in
from django_jaccard_rec.engine.items import ItemSpace
from django_jaccard_rec.engine.ranking import NOBODY, Lists
from django_jaccard_rec.engine.sets import Array
from django_jaccard_rec.engine.threads import available_cores
from django_jaccard_rec.engine.users import UserSpace
from django_jaccard_rec.engine.voting import RelatedTable
from django_jaccard_rec.models import ListKind, Run, StoredList
from django_jaccard_rec.pipeline.data.catalogue import Catalogue, UserFavourites
from django_jaccard_rec.pipeline.data.cross_model import joint_space
from django_jaccard_rec.pipeline.data.membership import (
    Membership,
    membership_digest,
    read_memberships,
)
from django_jaccard_rec.pipeline.runs.progress import Progress, Stage
from django_jaccard_rec.pipeline.runs.records import Fence
from django_jaccard_rec.pipeline.runs.state import Owners, RunState
from django_jaccard_rec.pipeline.storage.list_store import ListStore, Packed
from django_jaccard_rec.pipeline.storage.popular import store_popular
from django_jaccard_rec.pipeline.storage.statistics import Statistics
from django_jaccard_rec.recommenders import Recommender
from django_jaccard_rec.tracking.orphans import sweep, sweep_unregistered


class Refresh:
    def __init__(self, memory: RunState, run: Run, progress: Progress, threads: int | None) -> None:
        self.fence = Fence(run)
        self._owners = Owners(memory, run, self.fence)
        self._memory, self._run, self._progress = memory, run, progress
        self._threads = threads or available_cores()
        self._catalogue = memory.catalogue
        self._recommender = memory.catalogue.recommender

    def perform(self, marks: Collection[str]) -> None:
        """`marks` are the keys of the waiting `Change` rows."""
        recommender, catalogue = self._recommender, self._catalogue
        marked = [key_kind(recommender.model).parse(text) for text in marks if text]
        memberships = read_memberships(recommender)
        self._run.membership = membership_digest(memberships)
        own = memberships.pop(recommender)
        with self._stage("read items", len(own.keys)) as stage:
            catalogue.update(own, marked, stage.advance)
        with self._stage("index", len(own.keys)):
            tastes = UserFavourites(catalogue)
            scoring = recommender.scoring
            self._items = ItemSpace(catalogue.feature_sets(), catalogue.partitions, scoring)
            self._users = UserSpace(
                tastes.favourites, tastes.dismissals, catalogue.partitions, scoring
            )
            owners = self._owners.items(marked, self._items.index)
            # A deleted user's lists go at once, and leave only a blank mark.
            users_left = self._owners.align_users(tastes) or "" in marks

        if self._run.full:
            users = self._owners.in_shard(tastes.users)
            table = self._table_for(users)
            self._relate(owners, table)
            with self._stage("recommendations", len(users)) as stage:
                self._recommend(users, table, stage)
        else:
            self._recommend_affected(tastes, self._relate(owners, None), users_left)
        for target, membership in memberships.items():
            self._relate_across(target, membership)
        if self._run.shard == 1:
            with self._stage("popular items, clean-up", len(own.keys)):
                store_popular(catalogue, self.fence)
                if self._run.full:
                    self._clean_up([recommender, *memberships])

    def _stage(self, name: str, count: int) -> AbstractContextManager[Stage]:
        return self._progress.stage(self._run.stages, name, count)

    def _table_for(self, users: Array) -> RelatedTable:
        needed = self._users.items_needed(users)
        return RelatedTable.for_items(needed, len(self._catalogue.items), self._recommender.stored)

    def _relate(self, owners: Array, table: RelatedTable | None) -> Array:
        """Returns the items whose lists gained or lost an entry, where that is tracked."""
        shelf, neighbourhood = self._memory.related, self._memory.neighbourhood
        statistics = Statistics(self._catalogue.items)
        altered = [owners[:0]]
        with self._stage("related items", len(owners)) as stage:
            for lists, packed in self._items.related(
                owners, self._recommender.stored, self._threads, lambda of: (of, shelf.pack(of))
            ):
                stage.wrote(shelf.put(packed, self.fence), len(lists.owners))
                if self._run.full:
                    statistics.add(lists)
                if table:
                    table.keep(lists)
                if neighbourhood:
                    altered.append(neighbourhood.record(lists))
            shelf.flush(self.fence)
        if self._run.full:
            self._run.statistics["related"] = statistics.summary()
        return np.concatenate(altered)

    def _recommend(self, users: Array, table: RelatedTable, stage: Stage) -> Array:
        """Returns the users' similar users, in a partial run."""
        memory, length = self._memory, self._recommender.stored
        self._items.fill(table, self._threads)
        statistics = Statistics(self._catalogue.items)
        neighbours = [users[:0]]

        def pack(similar: Lists, recommended: Lists) -> tuple[Lists, Lists, Packed, Packed]:
            packed = memory.similar_users.pack(similar), memory.recommended.pack(recommended)
            return similar, recommended, *packed

        for similar, recommended, first, second in self._users.recommend(
            users, table, length, self._threads, pack
        ):
            written = memory.similar_users.put(first, self.fence)
            stage.wrote(written + memory.recommended.put(second, self.fence), len(similar.owners))
            if self._run.full:
                statistics.add(recommended)
            else:
                neighbours.append(similar.rows[similar.rows != NOBODY])
        memory.similar_users.flush(self.fence)
        memory.recommended.flush(self.fence)
        if self._run.full:
            self._run.statistics["recommended"] = statistics.summary()
        return np.concatenate(neighbours)

    def _recommend_affected(
        self, tastes: UserFavourites, altered_items: Array, users_left: bool
    ) -> None:
        changed = self._owners.changed_users(users_left)
        with self._stage("recommendations", len(changed)) as stage:
            similar = self._recommend(changed, self._table_for(changed), stage)
        near = self._owners.users_near(tastes, changed, similar, altered_items)
        with self._stage("recommendations near them", len(near)) as stage:
            self._recommend(near, self._table_for(near), stage)

    def _relate_across(self, target: Recommender, membership: Membership) -> None:
        model, items = self._recommender.model, self._catalogue.items
        owners = self._owners.in_shard(items)
        with self._stage(f"related {target.model._meta.label}", len(owners)) as stage:
            others = Catalogue.read(target, membership)
            space, rows = joint_space(self._catalogue, others)
            shelf = ListStore(model, ListKind.RELATED, model, target.model)
            self._owners.align(shelf, items, self._catalogue.fingerprints(), others.items)

            def pack(lists: Lists) -> tuple[Packed, int]:
                own_rows = lists.owners - len(others.items)
                return shelf.pack(lists._replace(owners=own_rows)), len(own_rows)

            length = self._recommender.stored
            for packed, count in space.related(rows[owners], length, self._threads, pack):
                stage.wrote(shelf.put(packed, self.fence), count)
            shelf.flush(self.fence)

    def _clean_up(self, targets: list[Recommender]) -> None:
        sweep(self._recommender.model)
        sweep_unregistered()
        lists = StoredList.objects.using(self.fence.using)
        lists = lists.filter(model=self._run.model_id, kind=ListKind.RELATED)
        declared = [type_id(target.model) for target in targets]
        for target in type_ids_in(lists, "target_id"):
            if target not in declared:
                with self.fence.transaction():
                    lists.filter(target=target).delete()

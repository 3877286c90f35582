"""What a run knows of the data and the stored lists, and which lists that leaves to compute."""

from collections.abc import Collection

import numpy as np
from django.contrib.auth import get_user_model

from django_jaccard_rec.db.keys import Key, key_kind
from django_jaccard_rec.engine.index import Index
from django_jaccard_rec.engine.ranking import NOBODY
from django_jaccard_rec.engine.sets import Array
from django_jaccard_rec.models import ListKind, Run
from django_jaccard_rec.pipeline.data.catalogue import Catalogue, UserFavourites
from django_jaccard_rec.pipeline.data.numbering import KeyRows, rows_of
from django_jaccard_rec.pipeline.runs.affected import ListedItems
from django_jaccard_rec.pipeline.runs.records import Fence
from django_jaccard_rec.pipeline.storage.list_store import ListStore
from django_jaccard_rec.recommenders import Recommender


class RunState:
    """What a run reads from the database, and a worker keeps between runs."""

    def __init__(self, recommender: Recommender, *, tracks_entries: bool) -> None:
        model, user = recommender.model, get_user_model()
        self.catalogue = Catalogue(recommender)
        self.related = ListStore(model, ListKind.RELATED, model, model)
        self.similar_users = ListStore(model, ListKind.SIMILAR_USERS, user, user)
        self.recommended = ListStore(model, ListKind.RECOMMENDED, user, model)
        self.tracks_entries = tracks_entries
        self.neighbourhood: ListedItems | None = None


class Owners:
    """Picks the items and users whose lists one run computes, and removes those of leavers."""

    def __init__(self, memory: RunState, run: Run, fence: Fence) -> None:
        self._memory, self._run, self._fence = memory, run, fence
        self._catalogue = memory.catalogue
        self._recommender = memory.catalogue.recommender

    def in_shard(self, roster: KeyRows) -> Array:
        """Split by a hash of the key, so that shards agree even if they read different items."""
        return np.flatnonzero(roster.codes % np.uint64(self._run.shards) == self._run.shard - 1)

    def align(
        self, shelf: ListStore, owners: KeyRows, fingerprints: Array, entries: KeyRows
    ) -> bool:
        """Remove the lists of owners who have left, and say whether there were any."""
        left = KeyRows(shelf.align(owners, fingerprints, entries))
        shelf.remove([left.keys[row] for row in self.in_shard(left).tolist()], self._fence)
        return bool(left)

    def align_users(self, tastes: UserFavourites) -> bool:
        memory, users = self._memory, tastes.users
        self.align(memory.similar_users, users, tastes.fingerprints, users)
        return self.align(memory.recommended, users, tastes.fingerprints, self._catalogue.items)

    def items(self, marked: Collection[Key], index: Index) -> Array:
        memory, items = self._memory, self._catalogue.items
        self.align(memory.related, items, self._catalogue.fingerprints(), items)
        if memory.neighbourhood:
            memory.neighbourhood.align(items)
        elif memory.tracks_entries:
            memory.neighbourhood = ListedItems(items, self._recommender.stored)
            if not self._run.full:
                memory.neighbourhood.load(memory.related, key_kind(self._recommender.model), items)
        if self._run.full or not memory.neighbourhood:
            return self.in_shard(items)
        rows = rows_of(marked, items.row_of)
        rows = rows[rows != NOBODY]
        changed = memory.related.outdated()
        changed[rows] = True
        memory.related.distrust(rows)
        return np.flatnonzero(memory.neighbourhood.reached_by(changed, index))

    def changed_users(self, users_left: bool) -> Array:
        changed = self._memory.recommended.outdated() | self._memory.similar_users.outdated()
        if self._recommender.scoring.neighbours is None and (users_left or changed.any()):
            # When everyone votes, a favourite reaches the neighbours of neighbours: nearly all.
            changed[:] = True
        return np.flatnonzero(changed)

    def users_near(
        self, tastes: UserFavourites, changed: Array, similar: Array, items: Array
    ) -> Array:
        """The `similar` users and the fans of the altered `items`, apart from the `changed`."""
        altered = np.zeros(len(self._catalogue.items), np.int32)
        altered[items] = self._recommender.scoring.likeness > 0
        affected = tastes.favourites.sums(altered[tastes.favourites.members]) > 0
        affected[similar] = True
        affected[changed] = False
        return np.flatnonzero(affected)

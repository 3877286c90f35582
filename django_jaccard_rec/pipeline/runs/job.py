"""What every stage of one run needs."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager

import numpy as np
from django.db.models import Model

from django_jaccard_rec.engine.sets import Array
from django_jaccard_rec.engine.threads import available_cores
from django_jaccard_rec.models import ListKind, Run
from django_jaccard_rec.pipeline.data.numbering import KeyRows
from django_jaccard_rec.pipeline.runs.progress import Progress, Stage
from django_jaccard_rec.pipeline.storage.list_store import ListStore, ListTable
from django_jaccard_rec.pipeline.storage.writer import Writer
from django_jaccard_rec.recommenders import Recommender


class Job:
    def __init__(
        self, recommender: Recommender, run: Run, progress: Progress, threads: int | None
    ) -> None:
        self.recommender, self.run, self._progress = recommender, run, progress
        self.threads = threads or available_cores()
        self.writer = Writer(run)
        self.after_each_stage: list[Callable[[], None]] = []

    @contextmanager
    def stage(self, name: str, count: int) -> Iterator[Stage]:
        with self._progress.stage(self.run.stages, name, count) as stage:
            yield stage
        with self.writer.transaction():
            pass  # It records the stage.
        for action in self.after_each_stage:
            action()

    def in_shard(self, owners: KeyRows) -> Array:
        """Split by a hash of the key, so that shards agree even if they read different items."""
        return np.flatnonzero(owners.codes % np.uint64(self.run.shards) == self.run.shard - 1)

    def table(self, kind: ListKind, owner: type[Model], target: type[Model]) -> ListTable:
        return ListTable(self.recommender, kind, owner, target)

    def remove_departed(self, store: ListStore) -> None:
        """Remove the lists of owners who have left. A shard that prepares for all does it all."""
        departed = KeyRows(store.departed)
        rows = range(len(departed)) if self.run.parent_id else self.in_shard(departed).tolist()
        store.table.remove([departed.keys[row] for row in rows], self.writer)

"""Deciding whether there is work, and running it. NumPy is loaded only if there is."""

from collections.abc import Callable
from datetime import timedelta
from itertools import batched

from django.contrib.auth import get_user_model
from django.utils import timezone

from django_jaccard_rec.db.keys import missing_keys, type_id
from django_jaccard_rec.models import Run
from django_jaccard_rec.pipeline.data.membership import (
    declaration_digest,
    membership_digest,
    read_memberships,
)
from django_jaccard_rec.pipeline.runs.progress import Progress
from django_jaccard_rec.pipeline.runs.records import admitted, baseline, runs_of
from django_jaccard_rec.recommenders import Recommender
from django_jaccard_rec.tracking.changes import clear_changes, read_changes, waiting
from django_jaccard_rec.visits import expire_visits
lazy from django_jaccard_rec.pipeline.runs.job import Job
lazy from django_jaccard_rec.pipeline.runs.preparation import prepare, prepare_shard
lazy from django_jaccard_rec.pipeline.runs.stages import perform
lazy from django_jaccard_rec.pipeline.runs.state import Kept
lazy from django_jaccard_rec.pipeline.storage.kept_files import KeptFiles

LONG_WAIT = 3600.0
_SHORT_WAIT = 0.5
_CHANGES_PER_DELETE = 10_000
_SHORTEST_PAUSE = timedelta(minutes=5)
_PAUSE_PER_RUN_TIME = 20


class Recomputer:
    """Runs for one recommender. With `warm`, what one run read is kept for the next."""

    def __init__(
        self,
        recommender: Recommender,
        *,
        threads: int | None = None,
        progress: Progress | None = None,
        warm: bool = False,
    ) -> None:
        self.recommender = recommender
        self.label = recommender.label
        self._threads = threads
        self._progress = progress or Progress()
        self._warm = warm
        self._kept: tuple[int, Kept] | None = None

    @property
    def is_warm(self) -> bool:
        return self._kept is not None

    def has_work(self) -> bool:
        if waiting(self.recommender).exists():
            return True
        runs = baseline(self.recommender, declaration_digest(self.recommender))
        if not runs or (self._kept and self._kept[0] != runs[0].pk):
            return True
        try:
            membership = membership_digest(read_memberships(self.recommender))
        except Exception:
            return True  # The run will meet the same error, and record it.
        return any(run.membership != membership for run in runs) or self._is_full_run_due()

    def _is_full_run_due(self) -> bool:
        """Views come too fast to follow one by one, so a full run takes them in now and again."""
        last = runs_of(self.recommender).filter(full=True).first()
        if last is None:
            return False
        pause = max(_SHORTEST_PAUSE, _PAUSE_PER_RUN_TIME * (last.updated - last.started))
        return last.updated + pause < timezone.now() and any(
            feature.has_news(self.recommender, last.started)
            for feature in self.recommender.features
        )

    def refresh(self) -> Run | None:
        """What `--changed` does. `None` if there was no work, and `Busy` beside another run."""
        if self.has_work():
            return self.run(full=False, patience=_SHORT_WAIT)
        expire_visits()
        return None

    def run(
        self,
        *,
        full: bool = True,
        shard: tuple[int, int] = (1, 1),
        parent: int | None = None,
        patience: float = LONG_WAIT,
        on_prepared: Callable[[], None] = lambda: None,
    ) -> Run:
        """A run that is not `full` becomes one unless the last run left every list right."""
        run = Run(
            model_id=type_id(self.recommender.model),
            name=self.recommender.name,
            full=full or self._is_full_run_due(),
            shard=shard[0],
            shards=shard[1],
            parent_id=parent,
            declaration=declaration_digest(self.recommender),
        )
        notice = f"{self.label}: waiting for another run to finish"
        with admitted(run, patience, lambda: self._progress.say(notice)):
            self._work(run, on_prepared)
        seconds = (run.updated - run.started).total_seconds()
        written = sum(stage["written"] for stage in run.stages)
        self._progress.say(f"{self.label}: {written:,} lists written in {seconds:.2f} s")
        return run

    def _work(self, run: Run, on_prepared: Callable[[], None]) -> None:
        expire_visits()
        previous = [] if run.full else baseline(self.recommender, run.declaration, before=run)
        run.full = not previous
        self._progress.say(f"{self.label}: {run.describe_scope()}")

        # Read before the data, so that a change made from here on outlives this run. Other shards
        # may have read the data before a recent one, so a shard leaves those too.
        before_time = run.started - timedelta(days=1) if run.shards > 1 else None
        changes = read_changes(self.recommender, before_time)
        job = Job(self.recommender, run, self._progress, self._threads)
        files = KeptFiles(self.recommender, job.threads)
        last = previous[0] if previous and not changes.any_item else None
        before = self._take_kept(last, files)
        if before and missing_keys(get_user_model(), before.users):
            before = None  # Deleted by raw SQL, and so with no record of what they had liked.
        if run.parent_id and run.shards > 1:
            state, spaces = prepare_shard(job, files)
        else:
            files.discard()
            state, spaces = prepare(job, before, changes.keys)
        del before
        on_prepared()
        perform(job, state, spaces, None if changes.any_item else changes.keys)
        del spaces
        if self._warm:
            self._kept = (run.pk, state.kept())
        elif run.shards == 1:
            files.save(_version(run), state.kept())
        for ids in batched(changes.ids, _CHANGES_PER_DELETE):
            with job.writer.transaction():
                clear_changes(ids, job.writer.using)

    def _take_kept(self, last: Run | None, files: KeptFiles) -> Kept | None:
        """Given up until the run succeeds, since a failure leaves it half updated."""
        kept, self._kept = self._kept, None
        if kept and last and kept[0] == last.pk:
            return kept[1]
        loaded = files.load(_version(last)) if last else None
        return loaded.root if loaded else None


def _version(run: Run) -> tuple[int, float]:
    # A restored or copied database can give the same id to another run.
    return run.pk, run.started.timestamp()

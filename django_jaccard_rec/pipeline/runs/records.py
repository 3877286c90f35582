"""Admitting a run, keeping its record, and keeping it from writing once it is overtaken."""

import random
import time
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from datetime import timedelta

from django.db import Error, connections, router
from django.db.models import QuerySet, Subquery
from django.utils import timezone

from django_jaccard_rec.db.keys import type_id
from django_jaccard_rec.db.locks import try_lock
from django_jaccard_rec.models import Run
from django_jaccard_rec.pipeline.storage.results import result_of
from django_jaccard_rec.pipeline.storage.writer import Overtaken
from django_jaccard_rec.recommenders import Recommender

_PARTIAL_RUNS_KEPT = 100
_FULL_RUNS_KEPT_FOR = timedelta(days=30)
# SQLite keeps no queue either, so on a busy site a run must wait longer than a request would.
_SQLITE_WAIT_MS = 120_000


class Busy(Exception):
    """Another run is working on the same lists."""


def all_runs() -> QuerySet[Run]:
    return Run.objects.using(router.db_for_write(Run))


def finish(runs: QuerySet[Run], error: str = "", **fields: object) -> int:
    status = Run.Status.FAILED if error else Run.Status.SUCCEEDED
    running = runs.filter(status=Run.Status.RUNNING)
    return running.update(status=status, error=error, updated=timezone.now(), **fields)


def drop_broken_connections() -> None:
    for connection in connections.all(initialized_only=True):
        if connection.connection and not connection.in_atomic_block and not connection.is_usable():
            with suppress(Error):
                connection.close()


@contextmanager
def admitted(run: Run, patience: float, on_wait: Callable[[], None]) -> Iterator[None]:
    """Save `run` once no other overlaps it, and record how the block ends."""
    deadline, told = time.monotonic() + patience, False
    while True:
        with _patient_on_sqlite(), try_lock(run.lock_name) as taken:
            if taken and _enter(run):
                with _recorded(run):
                    yield
                return
        if time.monotonic() > deadline:
            raise Busy("another run is working on these lists")
        if not told and deadline - time.monotonic() > 1:
            on_wait()
            told = True
        time.sleep(random.uniform(0.05, 0.25))


@contextmanager
def _patient_on_sqlite() -> Iterator[None]:
    connection = connections[router.db_for_write(Run)]
    if connection.vendor != "sqlite":
        yield
        return
    connection.ensure_connection()
    [[usual]] = connection.connection.execute("PRAGMA busy_timeout")
    connection.connection.execute(f"PRAGMA busy_timeout = {max(usual, _SQLITE_WAIT_MS)}")
    try:
        yield
    finally:
        if connection.connection:
            connection.connection.execute(f"PRAGMA busy_timeout = {usual}")


def _enter(run: Run) -> bool:
    if _overlaps_another(run):
        return False
    run.started = run.updated = timezone.now()
    run.save()
    # Runs split differently hold different locks. Each shows itself before it looks again, so
    # of two that start together at least one sees the other.
    if _overlaps_another(run):
        run.delete()
        return False
    return True


def _overlaps_another(run: Run) -> bool:
    running = all_runs().filter(
        model=run.model_id, name=run.name, status=Run.Status.RUNNING, shard__gt=0
    )
    for other in running.exclude(pk=run.pk):
        if other.lock_name == run.lock_name or other.was_killed():
            finish(all_runs().filter(pk=other.pk), "Its process died or lost the database.")
        elif other.shards != run.shards:
            return True
    return False


@contextmanager
def _recorded(run: Run) -> Iterator[None]:
    record = all_runs().filter(pk=run.pk)
    try:
        yield
        _prune(run)
        fields = ("full", "stages", "statistics", "membership")
        if not finish(record, **{name: getattr(run, name) for name in fields}):
            raise Overtaken("a newer run took over")
        run.status, run.updated = Run.Status.SUCCEEDED, timezone.now()
    except BaseException as error:
        # If this fails too, the free lock shows the run as failed.
        with suppress(Error):
            drop_broken_connections()
            finish(record, f"{type(error).__name__}: {error}", full=run.full, stages=run.stages)
        raise


def _prune(run: Run) -> None:
    runs = all_runs().filter(model=run.model_id, name=run.name)
    if run.full:
        runs.filter(started__lt=run.started - _FULL_RUNS_KEPT_FOR, parent=None).only("pk").delete()
        return
    partial = runs.filter(full=False).order_by("-pk").values_list("pk", flat=True)
    if old := list(partial[_PARTIAL_RUNS_KEPT:]):
        runs.filter(pk__in=old).delete()


def baseline(recommender: Recommender, declaration: str, before: Run | None = None) -> list[Run]:
    """The runs that wrote today's lists, newest first, if all are sound for this declaration."""
    runs = all_runs().filter(model=type_id(recommender.model), name=recommender.name, shard__gt=0)
    runs = runs.filter(pk__gte=Subquery(result_of(recommender).values("first_run")))
    runs = runs.defer("stages", "statistics").order_by("-pk")
    if before:
        # It was admitted alone, so any other run that shows as running is about to withdraw.
        runs = runs.exclude(status=Run.Status.RUNNING)
    last = runs.first()
    if last is None:
        return []
    # Reading on past an unfinished set of shards spares a full run in every gap between them.
    latest: dict[str, Run] = {}
    covered: Counter[int] = Counter()
    for run in runs[: 10 * last.shards] if last.shards > 1 else [last]:
        if latest.setdefault(run.lock_name, run) is not run:
            continue
        if run.status != Run.Status.SUCCEEDED or run.declaration != declaration:
            break
        covered[run.shards] += 1
        if covered[run.shards] == run.shards:
            return list(latest.values())
    return []

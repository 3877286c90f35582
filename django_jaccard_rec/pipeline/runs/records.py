"""Admitting a run, and keeping its record."""

import random
import time
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from datetime import timedelta

from django.db import Error, connections, router
from django.db.models import F, Q, QuerySet, Subquery
from django.utils import timezone

from django_jaccard_rec.db.keys import KeyIn, type_id
from django_jaccard_rec.db.locks import try_lock, waiting_for_writers
from django_jaccard_rec.db.transactions import locked, taking_turns
from django_jaccard_rec.models import Run
from django_jaccard_rec.pipeline.storage.results import result_of
from django_jaccard_rec.pipeline.storage.writer import Overtaken
from django_jaccard_rec.recommenders import Recommender

_PARTIAL_OR_FAILED_RUNS_KEPT = 100
_FULL_RUNS_KEPT_FOR = timedelta(days=30)


class Busy(Exception):
    """Another run is working on the same lists."""


def all_runs() -> QuerySet[Run]:
    return Run.objects.using(router.db_for_write(Run))


def finish(runs: QuerySet[Run], error: str = "", **fields: object) -> int:
    status = Run.Status.FAILED if error else Run.Status.SUCCEEDED
    running = runs.filter(status=Run.Status.RUNNING)
    values = {"status": status, "error": error, "updated": timezone.now(), **fields}
    with taking_turns(Run):
        return running.update(**values)


def describe(error: BaseException) -> str:
    """One line that any database can store, with the notes that name the item at fault."""
    text = " ".join([f"{type(error).__name__}: {error}", *getattr(error, "__notes__", ())])
    return text.encode(errors="backslashreplace").decode().replace("\x00", "\\x00")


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
        with waiting_for_writers(all_runs().db), try_lock(run.lock_name) as taken:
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
    running = _runs_like(run).filter(status=Run.Status.RUNNING).exclude(shard=Run.WHOLE)
    for other in running.exclude(pk=run.pk):
        if other.lock_name == run.lock_name or other.was_killed():
            error = "Its process died or lost the database."
            finish(all_runs().filter(pk=other.pk), error, updated=F("updated"))
        elif other.shards != run.shards:
            return True
    return False


@contextmanager
def _recorded(run: Run) -> Iterator[None]:
    record = all_runs().filter(pk=run.pk)
    try:
        _prune_minor_runs(run)  # First, or runs that always fail would pile up.
        yield
        if run.full:
            old = _runs_like(run).filter(started__lt=run.started - _FULL_RUNS_KEPT_FOR)
            _delete(old.filter(parent=None))
        fields = ("full", "stages", "statistics", "membership")
        if not finish(record, **{name: getattr(run, name) for name in fields}):
            raise Overtaken("a newer run took over")
        run.status, run.updated = Run.Status.SUCCEEDED, timezone.now()
    except BaseException as error:
        # If this fails too, the free lock shows the run as failed.
        with suppress(Error):
            drop_broken_connections()
            finish(record, describe(error), full=run.full, stages=run.stages)
        raise


def _runs_like(run: Run) -> QuerySet[Run]:
    return all_runs().filter(model=run.model_id, name=run.name)


def _prune_minor_runs(run: Run) -> None:
    runs = _runs_like(run).filter(Q(full=False) | Q(status=Run.Status.FAILED), parent=None)
    _delete(runs.order_by("-pk")[_PARTIAL_OR_FAILED_RUNS_KEPT:])


def _delete(runs: QuerySet[Run]) -> None:
    if ids := list(runs.values_list("pk", flat=True)):
        old = all_runs().filter(KeyIn("pk", ids)).only("pk")
        with taking_turns(Run):
            if locked(old):  # Django reads them first, which on MySQL can take shared locks.
                old.delete()


def runs_of(recommender: Recommender) -> QuerySet[Run]:
    """The runs that did work of their own, newest first."""
    runs = all_runs().filter(model=type_id(recommender.model), name=recommender.name)
    return runs.exclude(shard=Run.WHOLE).defer("stages", "statistics").order_by("-pk")


def baseline(recommender: Recommender, declaration: str, before: Run | None = None) -> list[Run]:
    """The runs that wrote today's lists, newest first, if all are sound for this declaration."""
    first_run = Subquery(result_of(recommender).values("first_run"))
    runs = runs_of(recommender).filter(pk__gte=first_run)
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

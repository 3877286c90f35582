"""Runs that overlap."""

import shutil
import signal
import time
from collections import Counter
from contextlib import ExitStack
from itertools import combinations, cycle, islice

from django.db import connection

from django_jaccard_rec.models import Run
from django_jaccard_rec.writing.links import writing
from tests.faults import store
from tests.faults.jobs import BETWEEN_WRITES, command, complete
from tests.faults.outages import cut_connections

WHOLE = [()]
HALVES = [("--shard", "1/2"), ("--shard", "2/2")]
THIRDS = [("--shard", f"{n}/3") for n in (1, 2, 3)]
# Where all shards write the same rows.
SHARED_WRITES = [
    (("django_jaccard_rec.pipeline.runs.stages", "store_result"), 1),
    (("django_jaccard_rec.pipeline.runs.runner", "expire_visits"), 1),
    (("django_jaccard_rec.pipeline.runs.records", "_delete"), 1),
    (("django_jaccard_rec.pipeline.runs.records", "_delete"), 2),
]
# With the numbers that psycopg has for them.
ISOLATION_LEVELS = {"read committed": 2, "repeatable read": 3, "serializable": 4}


def start_together(rounds):
    old, new = store.old_and_new()
    counts = Counter()
    line_ups = cycle([WHOLE + WHOLE, WHOLE + HALVES, HALVES + THIRDS])
    versions = cycle([(store.LONG, new), (store.SHORT, old)])
    for line_up, (stored, expected) in islice(zip(line_ups, versions, strict=True), rounds):
        store.declare(stored)
        before = store.last_run()
        with ExitStack() as stack:
            jobs = [stack.enter_context(command(*arguments)) for arguments in line_up]
            failures = [job.output for job in jobs if job.finish() != 0]
            counts["failed"] += len(failures)
            counts.update(failures)  # So that a rare one shows its cause.
            counts["waited"] += sum("waiting for another run" in job.output for job in jobs)
        counts["runs"] += len(jobs)
        counts["wrong results"] += store.lists() != expected
        counts["overlaps"] += sum(
            (one.shards != other.shards or one.shard == other.shard)
            and max(one.started, other.started) < min(one.updated, other.updated)
            for one, other in combinations(store.runs_after(before), 2)
        )
    return counts


def write_in_step(isolation):
    """Shards start each kind of write at one moment, and hold their locks longer than they need."""

    def linger(execute, *statement):
        result = execute(*statement)
        time.sleep(0.02 if connection.in_atomic_block else 0)
        return result

    _, new = store.old_and_new()
    level = isolation if connection.vendor == "mysql" else ISOLATION_LEVELS[isolation]
    connection.settings_dict["OPTIONS"]["isolation_level"] = level
    failures = []
    for pause in SHARED_WRITES:
        store.leave_expired_rows()
        with connection.execute_wrapper(linger), ExitStack() as stack:
            jobs = [stack.enter_context(command(*each, pause=pause)) for each in THIRDS]
            for job in jobs:
                job.send(signal.SIGCONT)
            failures += [job.output for job in jobs if job.finish() != 0]
    return {"failures": failures, "right lists": store.lists() == new}


def pause_the_older_run(rounds):
    """While it keeps its lock, a newer full run waits and `--changed` leaves."""
    _, new = store.old_and_new()
    counts = Counter()
    for arguments in islice(cycle([(), HALVES[0]]), rounds):
        store.declare(store.SHORT + 1)
        with command(*arguments, pause=(BETWEEN_WRITES, 2)) as older:
            store.declare(store.LONG)
            counts["left with a message"] += "another run is working" in complete("--changed")
            with command() as newer:
                newer.wait_until_it_says("waiting for another run to finish")
                counts["failed"] += (older.finish() != 0) + (newer.finish() != 0)
        counts["newer lists overwritten"] += store.lists() != new
    return counts


def overtake_the_older_run(rounds):
    """It loses its lock while paused, and wakes after a newer run has finished."""
    _, new = store.old_and_new()
    counts = Counter()
    for number, arguments in enumerate(islice(cycle([(), HALVES[0]]), rounds)):
        store.declare(store.SHORT + 1)
        with command(*arguments, pause=(BETWEEN_WRITES, 2 + number % 3)) as older:
            record = store.last_run()
            if connection.vendor == "sqlite":
                shutil.rmtree(f"{connection.settings_dict['NAME']}-locks")
            else:
                cut_connections(only_newest=True)
            store.declare(store.LONG)
            complete()
            counts["refused"] += older.finish() == 1 and "a newer run took over" in older.output
        record.refresh_from_db()
        counts["not recorded as failed"] += record.status != Run.Status.FAILED
        counts["newer lists overwritten"] += store.lists() != new
    return counts


def meet_a_withdrawing_run():
    """A run shows itself for a moment before it sees another. That must not force a full run."""
    store.compute(store.LONG)
    store.publish_twins()
    admitted = ("django_jaccard_rec.pipeline.runs.runner:Recomputer", "_work")
    with command("--changed", pause=(admitted, 1)) as job:
        other = Run.objects.create(model_id=store.last_run().model_id, shard=1, shards=2)
        assert job.finish() == 0, job.output
        other.delete()
        return job.output.splitlines()[0]


def outwait_a_long_write():
    """SQLite's writer holds on for longer than the site's own `timeout`."""
    _, new = store.old_and_new()
    connection.settings_dict["OPTIONS"]["timeout"] = 0.05
    with command(pause=(BETWEEN_WRITES, 2)) as job:
        with writing(Run):
            job.send(signal.SIGCONT)
            job.process.join(0.5)
        assert job.finish() == 0, job.output
    finished = store.lists() == new
    store.compute(store.LONG)
    [[timeout]] = connection.cursor().execute("PRAGMA busy_timeout")
    return {"finished": finished, "timeout afterwards": timeout}


def change_during_a_run():
    """Whether an edit to items that a run has already read is picked up afterwards."""
    store.old_and_new()
    picked_up = {}
    for arguments in [(), ("--changed",), HALVES[0]]:
        one, _ = store.publish_twins()
        other, _ = store.publish_twins()
        with command(*arguments, pause=(BETWEEN_WRITES, 1)) as job:
            one.tags.set([f"late {one.pk}"])
            other.tags.set([f"late {one.pk}"])
            assert job.finish() == 0, job.output
        assert not store.are_related(one, other)
        assert "changes only" in complete("--changed")
        picked_up[" ".join(arguments) or "full"] = store.are_related(one, other)
    return picked_up

"""Lost connections, full disks and faulty site code."""

from collections import Counter
from itertools import cycle, islice

from django.db import connection

from django_jaccard_rec.models import Run
from django_jaccard_rec.registry import recommender_for, recommenders
from tests.faults import store
from tests.faults.jobs import BETWEEN_WRITES, INSIDE_A_WRITE, command, complete
from tests.faults.servers import Server, filled
from tests.sandbox.models import Item, UuidItem

_OTHER_CONNECTIONS = {
    "postgresql": (
        "SELECT pid FROM pg_stat_activity WHERE datname = current_database() "
        "AND pid <> pg_backend_pid() AND backend_type = 'client backend' ORDER BY backend_start",
        "SELECT pg_terminate_backend(%s, 60000)",
    ),
    "mysql": (
        "SELECT id FROM information_schema.processlist "
        "WHERE db = DATABASE() AND id <> CONNECTION_ID() ORDER BY id",
        "KILL %s",
    ),
}


def cut_connections(only_newest=False):
    """End other processes' connections to this throw-away database, and to no other."""
    find, end = _OTHER_CONNECTIONS[connection.vendor]
    with connection.cursor() as cursor:
        cursor.execute(find)
        for row in cursor.fetchall()[-1 if only_newest else 0 :]:
            cursor.execute(end, row)


def lose_the_connection(rounds):
    counts = Counter()
    for place in islice(cycle([INSIDE_A_WRITE, BETWEEN_WRITES]), rounds):
        old, new = store.old_and_new()
        before = _add_a_second_model()
        with command(pause=(place, 3)) as job:
            cut_connections()
            _count_failure(counts, job, "OperationalError")
        _count_aftermath(counts, old, new, before)
    return counts


def raise_in_get_queryset():
    counts = Counter()
    old, new = store.old_and_new()
    before = _add_a_second_model()
    recommender = recommender_for(Item)
    recommender.get_queryset = lambda: Item.objects.filter(publisehd=True)
    with command() as job:
        _count_failure(counts, job, "FieldError: Cannot resolve keyword 'publisehd'")
    del recommender.get_queryset
    _count_aftermath(counts, old, new, before)
    return counts


def fill_the_disk(folder, server):
    counts = Counter()
    store.write_in_small_batches()
    old, links = store.compute(store.SHORT), store.links()
    # Far longer than any list so far, so that no space the database already owns will do.
    store.declare(1000)
    with command(pause=(BETWEEN_WRITES, 2)) as job, filled(folder):
        _count_failure(counts, job, "Error: ")
        message = job.output.partition("failed with ")[2].partition("\n")[0]
    if server:
        Server(**server).stop()  # It may have stopped itself.
        Server(**server).start()
    found = store.lists()
    complete()
    new = store.lists()
    counts["missing lists"] = len(old.keys() - found.keys())
    counts["broken lists"] = sum(found[key] not in (old.get(key), new[key]) for key in found)
    counts["missing after the next run"] = len(old.keys() - new.keys())
    counts["old lists kept"] = sum(found.get(key) == old[key] != new[key] for key in old)
    counts["links lost"] = len(links - store.links())
    return {**counts, "message": message}


def _add_a_second_model():
    """It is registered after `Item`, so its turn comes after the fault."""
    recommenders[UuidItem, ""] = type(recommender_for(Item))(UuidItem)
    return store.last_run()


def _count_failure(counts, job, cause):
    counts["faults"] += 1
    counts["exit code 1"] += job.finish() == 1
    reported = job.output.partition("sandbox.Item: failed with ")[2]
    counts["clear errors"] += cause in reported and "Traceback" not in job.output


def _count_aftermath(counts, old, new, before):
    del recommenders[UuidItem, ""]
    found = store.compare(old, new)
    counts["broken lists"] += found["broken"]
    counts["old lists kept"] += found["old"]
    failed, other = store.runs_after(before)
    counts["not recorded as failed"] += failed.status != Run.Status.FAILED
    counts["other model processed"] += other.status == Run.Status.SUCCEEDED
    complete("--changed")
    counts["next run wrong"] += store.lists() != new

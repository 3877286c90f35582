"""`kill -9`."""

import time
from collections import Counter
from random import Random

from django.contrib.auth.models import User
from django.test import Client
from django.urls import reverse

from django_jaccard_rec.models import Run
from tests.faults import store
from tests.faults.jobs import INSIDE_A_WRITE, command, complete, wait_for

_SUPERUSER = {"is_staff": True, "is_superuser": True}


def kill_runs(rounds, aimed=False):
    """Kill at random moments or, if `aimed`, always between a delete and its insert."""
    random, counts = Random(0), Counter()
    old, new = store.old_and_new()
    links, lengths = store.links(), [store.SHORT, store.LONG]
    admin = Client()
    admin.force_login(User.objects.get_or_create(username="admin", **_SUPERUSER)[0])
    seconds = 0  # The first run is left to finish, to learn how long one takes.
    while counts["kills"] < rounds:
        before = store.last_run()
        with command(pause=(INSIDE_A_WRITE, random.randint(2, 6)) if aimed else None) as job:
            started = time.monotonic()
            job.process.join(0 if aimed else random.uniform(0, seconds) or None)
            job.kill()
        killed = store.runs_after(before).exclude(status=Run.Status.SUCCEEDED).first()
        if killed:
            wait_for(killed.was_killed, "the run to show as killed")
            killed.refresh_from_db()
            page = admin.get(reverse("admin:jaccard_rec_run_changelist"), {"status": "failed"})
            counts["shown as failed in the admin"] += f"/run/{killed.pk}/change/" in page.text
            found = store.compare(old, new)
            counts["kills"] += 1
            counts["with old and new lists mixed"] += bool(found["old"] and found["new"])
            recorded = sum(stage["written"] for stage in killed.stages)
            counts["fewer lists recorded than written"] += recorded < found["new"]
            counts["broken lists"] += found["broken"]
            counts["links lost"] += len(links - store.links())
        elif job.process.exitcode == 0:
            seconds = time.monotonic() - started

        counts["next run held up"] += "waiting" in complete()
        counts["next run wrong"] += store.lists() != new
        if killed:
            killed.refresh_from_db()
            counts["not recorded as failed"] += killed.status != Run.Status.FAILED
        old, new = new, old
        lengths.reverse()
        store.declare(lengths[1])
    return counts

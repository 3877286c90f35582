"""`kill -9`."""

import tempfile
import time
from collections import Counter
from itertools import cycle, islice
from pathlib import Path
from random import Random

from django.conf import settings
from django.contrib.auth.models import User
from django.test import Client
from django.urls import reverse

from django_jaccard_rec.models import Run
from tests.faults import store
from tests.faults.jobs import INSIDE_A_WRITE, WHILE_KEEPING, command, complete, wait_for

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


def kill_while_keeping(rounds):
    """Kill full and partial runs while they write the file for the next process."""
    counts, (_, new) = Counter(), store.old_and_new()
    complete()
    with tempfile.TemporaryDirectory() as folder:
        settings.JACCARD_REC_CACHE_DIR = folder
        modes = cycle([(mode, pause) for pause in WHILE_KEEPING for mode in ([], ["--changed"])])
        for mode, pause in islice(modes, rounds):
            twins = store.publish_twins()
            with command(*mode, pause=pause) as job:
                counts["kills"] += 1
                counts["with a file begun"] += any(Path(folder).iterdir())
                job.kill()
            wait_for(store.last_run().was_killed, "the run to show as killed")
            complete("--changed")
            counts["next run wrong"] += not store.are_related(*twins)
            for twin in twins:
                twin.delete()
            counts["the run after that a full one"] += "full run" in complete("--changed")
            counts["files left over"] += len(list(Path(folder).iterdir())) - 1
        complete()
    counts["next run wrong"] += store.lists() != new
    return counts

"""`--watch`, with things happening around it."""

import signal
import time
from collections import Counter
from contextlib import contextmanager

from django.db import connection

from django_jaccard_rec.models import Change
from django_jaccard_rec.shortcuts import related_items
from tests.faults import store
from tests.faults.jobs import INSIDE_A_WRITE, command, complete, forked, wait_for
from tests.faults.outages import cut_connections
from tests.faults.overlaps import THIRDS
from tests.faults.servers import Server
from tests.sandbox.models import Item


@contextmanager
def _watcher():
    store.compute(store.LONG)
    with command("--watch") as job:
        job.wait_until_it_says("lists written in")
        yield job
        job.send(signal.SIGTERM)
        assert job.finish() == 0, job.output
        assert job.output.endswith("Stopped.\n"), job.output


def _publish_and_wait():
    twins = store.publish_twins()
    wait_for(lambda: store.are_related(*twins), "the new items' lists")
    wait_for(lambda: not Change.objects.exists(), "the changes to be cleared")
    return twins


def outlive_outages(rounds, server=None):
    """Restart `server` or, without one, cut the watcher's connection."""
    counts = Counter()
    with _watcher() as job:
        for _ in range(rounds):
            errors = job.output.count("failed with")
            if server:
                connection.close()
                Server(**server).stop()
                wait_for(lambda n=errors: job.output.count("failed with") > n, "an error")
                Server(**server).start()
            else:
                job.send(signal.SIGSTOP)  # Or a connection could end between finding and cutting.
                cut_connections()
                job.send(signal.SIGCONT)
            _publish_and_wait()
            counts["outages survived"] += 1
            counts["reported"] += job.output.count("failed with") > errors
    return counts


def take_up_another_run():
    """An edit that sent no signal reaches the watcher through a full run, and stays."""
    with _watcher():
        one, _ = _publish_and_wait()
        Item.objects.filter(pk=one.pk).update(title=f"unsignalled{one.pk}")
        complete()
        newcomer = Item.objects.create(title=f"unsignalled{one.pk}")
        wait_for(lambda: not Change.objects.exists(), "the change to be cleared")
        return related_items(newcomer) == [one] and newcomer in related_items(one)


def share_with_nightly_runs(rounds):
    """Changes never stop, and yet full runs and shards get their turn, and so does the watcher."""

    def edit():
        while True:
            item.title = f"edited {time.monotonic()}"
            item.save()
            time.sleep(0.02)

    item, counts = Item.objects.earliest("pk"), Counter()
    with _watcher() as job, forked(edit):
        for arguments in [(), *THIRDS] * rounds:
            complete(*arguments)
            twins = store.publish_twins()
            wait_for(lambda twins=twins: store.are_related(*twins), "the new items' lists")
            counts["turns each"] += 1
        counts["full runs by the watcher"] = job.output.count("full run")
        counts["errors"] = job.output.count("failed with")
    return counts


def stop_in_mid_run(signals):
    old, new = store.old_and_new()
    with command("--watch", pause=(INSIDE_A_WRITE, 2)) as job:
        for number in [signal.SIGTERM, signal.SIGINT][:signals]:
            job.send(number)
        code = job.finish()
        last_line = job.output.splitlines()[-1]
    found = store.compare(old, new)
    return {"exit code": code, "says": last_line, "run": store.last_run().status, **found}

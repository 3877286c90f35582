"""A run spread over two Celery prefork workers, through Redis."""

import os
import signal
import subprocess
import sys
import tempfile
import time
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

from django_jaccard_rec.contrib.celery import recompute_in_shards
from django_jaccard_rec.models import Run
from tests.faults import store
from tests.faults.jobs import wait_for

SHARDS = 4


def fan_out(broker, faults):
    """One run for each fault: see `celery_app`."""
    with tempfile.TemporaryDirectory() as folder, ExitStack() as stack:
        os.environ.update(BROKER=broker, FAULTS=folder)
        from tests.faults.celery_app import VISIBILITY_TIMEOUT

        workers = [stack.enter_context(_worker()) for _ in range(2)]
        results = {}
        for fault in faults:
            old, new = store.old_and_new()
            before = store.last_run()
            Path(folder, fault).touch()
            recompute_in_shards.delay("sandbox.Item", SHARDS)
            if fault == "worker":
                wait_for(lambda: any(each.poll() for each in workers), "a worker to die")
                # A worker looks for abandoned tasks as it starts, and then only now and again.
                time.sleep(VISIBILITY_TIMEOUT)
                stack.enter_context(_worker())
            wholes = store.runs_after(before).filter(parent=None)
            run = wait_for(wholes.exclude(status=Run.Status.RUNNING).first, "the run to end")
            Path(folder, fault).unlink(missing_ok=True)
            results[fault] = {
                "runs": wholes.count(),
                "status": run.status,
                "error": run.error,
                "lost attempts": run.attempts.exclude(status=Run.Status.SUCCEEDED).count(),
                "broken lists": store.compare(old, new)["broken"],
                "same as one process": store.lists() == new,
            }
        return results


@contextmanager
def _worker():
    celery = [sys.executable, "-m", "celery", "--app=tests.faults.celery_app", "--quiet"]
    alone = ["--without-mingle", "--without-gossip", "--without-heartbeat"]
    arguments = [*celery, "worker", "--pool=prefork", "--concurrency=1", *alone]
    with subprocess.Popen(arguments, stdout=sys.stderr, start_new_session=True) as worker:
        try:
            yield worker
        finally:
            with suppress(ProcessLookupError):
                os.killpg(worker.pid, signal.SIGKILL)

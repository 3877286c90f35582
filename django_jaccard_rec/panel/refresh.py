"""What "Refresh now" does. No list is ever computed in the web process.

A site with a task queue gets a task. Any other gets a process of its own, which gives way to
cron or a worker. For each list, at most one such process works and one waits.
"""

import os
import subprocess
import sys
import threading
import time
from pathlib import Path

from django.conf import settings
from django.core.cache import cache
from django.core.management import call_command
from django.db import router, transaction

from django_jaccard_rec.db.keys import Key
from django_jaccard_rec.db.locks import try_lock
from django_jaccard_rec.models import Change, Run
from django_jaccard_rec.panel.freshness import runs_of
from django_jaccard_rec.recommenders import Recommender
from django_jaccard_rec.registry import recommender_for
from django_jaccard_rec.tracking.changes import ANY_ITEM, record_changes, waiting
from django_jaccard_rec.tracking.scheduling import enqueue_refresh, refresh_delay

# Presses this close together share a refresh, which starts no sooner.
_DELAY = 2
# Past this many items, a run needs more memory than a web server should be asked for lightly.
_MANY_ITEMS = 100_000
_DELAY_WITH_MANY_ITEMS = 120
_PROGRAM = f"import django; django.setup(); from {__name__} import main; main()"


def request_refresh(recommender: Recommender, key: Key | None) -> None:
    """Record a change to the item with this `key`, or to any, and see that a run follows."""
    record_changes({recommender: [ANY_ITEM if key is None else key]})
    transaction.on_commit(lambda: _start(recommender), using=router.db_for_write(Change))


def _start(recommender: Recommender) -> None:
    if refresh_delay() is not None:
        enqueue_refresh(recommender, _DELAY)
    elif cache.add(f"jaccard_rec:process:{recommender.list_id}", True, timeout=_DELAY):
        environment = {**os.environ, "PYTHONPATH": os.pathsep.join(map(os.path.abspath, sys.path))}
        if settings.SETTINGS_MODULE:
            environment["DJANGO_SETTINGS_MODULE"] = settings.SETTINGS_MODULE
        # Its errors go where the server's do. In a session of its own, it outlives a restart.
        process = subprocess.Popen(
            [_python(), "-c", _PROGRAM, recommender.label],
            env=environment,
            stdin=subprocess.DEVNULL,
            stdout=subprocess.DEVNULL,
            start_new_session=True,
        )
        threading.Thread(target=process.wait, daemon=True).start()


def _python() -> str:
    # Under uWSGI or mod_wsgi, `sys.executable` may be the server, or the system's Python.
    own = Path(sys.prefix, "bin", f"python{sys.version_info.major}.{sys.version_info.minor}")
    return str(own) if own.exists() else sys.executable


def main() -> None:
    """The process that `_start` starts."""
    if hasattr(os, "nice"):
        os.nice(10)
    refresh_when_free(recommender_for(sys.argv[1]))


def refresh_when_free(recommender: Recommender) -> None:
    changes = waiting(recommender)
    with try_lock(f"{recommender.list_id}-requested") as is_first:
        if not is_first:
            return  # The process that waits has yet to read the changes.
        time.sleep(_DELAY)
        is_large = recommender.model._base_manager.order_by()[_MANY_ITEMS:].exists()
        not_before = time.monotonic() + (_DELAY_WITH_MANY_ITEMS if is_large else 0)
        # A run in progress may have read the changes before the press.
        while _is_running(recommender) or (time.monotonic() < not_before and changes.exists()):
            time.sleep(1)
    # Any run that gets in first from here on has seen them.
    if changes.exists():
        options = {"changed": True, "threads": 1, "verbosity": 0}
        call_command("recompute_recommendations", recommender.label, **options)


def _is_running(recommender: Recommender) -> bool:
    runs = runs_of(recommender).filter(status=Run.Status.RUNNING).exclude(shard=Run.WHOLE)
    return not all(run.was_killed() for run in runs)

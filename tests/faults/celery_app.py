"""A site's Celery app, whose workers meet the fault named by a file in the folder `FAULTS`."""

import os
import signal
from contextlib import ExitStack, suppress
from pathlib import Path

from celery import Celery, signals
from django.db import connection

from tests.faults.jobs import BETWEEN_WRITES, INSIDE_A_WRITE, tripwire

VISIBILITY_TIMEOUT = 3
_tripwires = ExitStack()

app = Celery("sandbox", broker=os.environ["BROKER"])
app.conf.update(
    imports=["django_jaccard_rec.contrib.celery"],
    broker_transport_options={"visibility_timeout": VISIBILITY_TIMEOUT},
    worker_prefetch_multiplier=1,
    worker_lost_wait=0.1,
)


@signals.worker_init.connect
def load_numba_before_forking(**kwargs):
    from tests.faults.store import write_in_small_batches

    write_in_small_batches()
    connection.close()


@signals.task_prerun.connect
def arm(args, **kwargs):
    _tripwires.close()
    if args[2:3] == [2]:  # The second shard.
        _tripwires.enter_context(tripwire(BETWEEN_WRITES, 1, _always))
        _tripwires.enter_context(tripwire(INSIDE_A_WRITE, 2, _once))


def _always():
    if Path(os.environ["FAULTS"], "poison").exists():
        signal.raise_signal(signal.SIGKILL)
    if Path(os.environ["FAULTS"], "exception").exists():
        raise RuntimeError("this shard is cursed")


def _once():
    for fault, victim in {"child": os.getpid(), "worker": -os.getpgrp()}.items():
        with suppress(FileNotFoundError):
            Path(os.environ["FAULTS"], fault).unlink()
            os.kill(victim, signal.SIGKILL)

"""The only way a run writes: short transactions, each refused once the run is overtaken."""

import time
from collections.abc import Iterator
from contextlib import contextmanager

from django.db import router
from django.utils import timezone

from django_jaccard_rec.db.locks import has_one_writer
from django_jaccard_rec.db.transactions import taking_turns
from django_jaccard_rec.models import Run

# Where there is one writer at a time, leave the site this share of the time we take.
_GAP = 0.3


class Overtaken(Exception):
    """This run lost its lock and a newer one has started."""


class Writer:
    def __init__(self, run: Run) -> None:
        self.using = router.db_for_write(Run)
        self._run = run
        self._record = Run.objects.using(self.using).filter(pk=run.pk, status=Run.Status.RUNNING)
        self._not_before = 0.0

    @contextmanager
    def transaction(self, lists: int = 0) -> Iterator[None]:
        """The record keeps step with the `lists` written, in case the process is killed."""
        if (pause := self._not_before - time.monotonic()) > 0:
            time.sleep(pause)
        stages = [dict(stage) for stage in self._run.stages]
        if lists:
            stages[-1]["written"] += lists
        with taking_turns(Run):
            # This locks the record, so a newer run cannot take over until we have committed.
            if not self._record.update(updated=timezone.now(), stages=stages, full=self._run.full):
                raise Overtaken("a newer run took over")
            started = time.monotonic()
            yield
        if lists:
            self._run.stages[-1]["written"] += lists
        if has_one_writer(self.using):
            self._not_before = time.monotonic() + _GAP * (time.monotonic() - started)

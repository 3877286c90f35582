"""Keeping a run from writing once it is overtaken."""

import time
from collections.abc import Iterator
from contextlib import contextmanager

from django.db import connections, router, transaction
from django.utils import timezone

from django_jaccard_rec.models import Run

# SQLite has one writer at a time: leave the site this share of the time we take.
_SQLITE_GAP = 0.3


class Overtaken(Exception):
    """This run lost its lock and a newer one has started."""


class Writer:
    """The only way a run writes: short transactions, each refused once it is overtaken."""

    def __init__(self, run: Run) -> None:
        self.using = router.db_for_write(Run)
        self._record = Run.objects.using(self.using).filter(pk=run.pk, status=Run.Status.RUNNING)
        self._not_before = 0.0

    @contextmanager
    def transaction(self) -> Iterator[None]:
        if (pause := self._not_before - time.monotonic()) > 0:
            time.sleep(pause)
        with transaction.atomic(using=self.using):
            # This locks the record, so a newer run cannot take over until we have committed.
            if not self._record.update(updated=timezone.now()):
                raise Overtaken("a newer run took over")
            started = time.monotonic()
            yield
        if connections[self.using].vendor == "sqlite":
            self._not_before = time.monotonic() + _SQLITE_GAP * (time.monotonic() - started)

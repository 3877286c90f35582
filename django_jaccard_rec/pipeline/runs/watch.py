"""A worker that keeps its data in memory and refreshes lists as changes arrive."""

import signal
import time
from collections.abc import Callable, Sequence
from types import FrameType

from django.db import reset_queries

from django_jaccard_rec.pipeline.runs.records import Busy, drop_broken_connections
from django_jaccard_rec.pipeline.runs.runner import Recomputer
from django_jaccard_rec.tracking.changes import waiting

_POLL_SECONDS = 0.1
# Changes that sent no signal are found by reading every key, so less often.
_INSPECT_SECONDS = 5.0
_LONGEST_PAUSE = 30.0


def watch(recomputers: Sequence[Recomputer], on_error: Callable[[str, Exception], None]) -> None:
    """Work until SIGTERM or SIGINT, then finish the run in hand. A second signal ends that too."""
    stopping = False

    def stop(number: int, frame: FrameType | None) -> None:
        nonlocal stopping
        if stopping:
            raise KeyboardInterrupt
        stopping = True

    handlers = {number: signal.signal(number, stop) for number in (signal.SIGTERM, signal.SIGINT)}
    watched = [_Watched(recomputer) for recomputer in recomputers]
    try:
        while not stopping:
            for each in watched:
                if not stopping:
                    each.poll(on_error)
            reset_queries()  # With DEBUG on, Django would keep them.
            time.sleep(_POLL_SECONDS)
    finally:
        for number, handler in handlers.items():
            signal.signal(number, handler)


class _Watched:
    def __init__(self, recomputer: Recomputer) -> None:
        self._recomputer = recomputer
        self._inspect_at = self._retry_at = self._pause = 0.0

    def poll(self, on_error: Callable[[str, Exception], None]) -> None:
        if time.monotonic() < self._retry_at:
            return
        try:
            if not self._recomputer.is_warm:
                self._recomputer.run(full=False, patience=0)
            elif (
                waiting(self._recomputer.recommender).exists()
                or time.monotonic() >= self._inspect_at
            ):
                self._inspect_at = time.monotonic() + _INSPECT_SECONDS
                self._recomputer.refresh()
            self._pause = 0
        except Busy:
            self._inspect_at = 0
        except Exception as error:
            on_error(self._recomputer.label, error)
            drop_broken_connections()
            self._pause = min(2 * self._pause or 0.5, _LONGEST_PAUSE)
            self._retry_at = time.monotonic() + self._pause

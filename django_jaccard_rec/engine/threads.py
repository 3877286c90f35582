"""Spreading rows over threads. Numba's own `parallel` would kill forked workers."""

import os
import threading
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor

from django_jaccard_rec.engine.sets import Array

_SMALLEST_BATCH, _LARGEST_BATCH = 32, 2048
_BATCHES_AHEAD = 4


def available_cores() -> int:
    return os.process_cpu_count() or 1


def side_by_side[Result, Other](
    first: Callable[[], Result], second: Callable[[], Other], threads: int
) -> tuple[Result, Other]:
    if threads == 1:
        return first(), second()
    with ThreadPoolExecutor(1) as pool:
        other = pool.submit(second)
        return first(), other.result()


def in_batches[Scratch, Result](
    work: Callable[[Array, Scratch], Result],
    new_scratch: Callable[[], Scratch],
    rows: Array,
    threads: int,
) -> Iterator[Result]:
    """Yield `work(batch, scratch)` for batches of the rows, in order."""
    size = min(_LARGEST_BATCH, len(rows) // (8 * threads) + _SMALLEST_BATCH)
    batches = [rows[start : start + size] for start in range(0, len(rows), size)]
    return on_threads(work, new_scratch, batches, threads)


def on_threads[Other, Scratch, Result](
    work: Callable[[Other, Scratch], Result],
    new_scratch: Callable[[], Scratch],
    batches: Sequence[Other],
    threads: int,
) -> Iterator[Result]:
    """Yield `work(batch, scratch)` in order, computing only a little ahead of the consumer."""
    local = threading.local()

    def run(batch: Other) -> Result:
        if not hasattr(local, "scratch"):
            local.scratch = new_scratch()
        return work(batch, local.scratch)

    if threads == 1 or len(batches) == 1:
        yield from map(run, batches)
        return
    with ThreadPoolExecutor(threads) as pool:
        pending: deque[Future[Result]] = deque()
        for batch in batches:
            pending.append(pool.submit(run, batch))
            if len(pending) > _BATCHES_AHEAD * threads:
                yield pending.popleft().result()
        while pending:
            yield pending.popleft().result()

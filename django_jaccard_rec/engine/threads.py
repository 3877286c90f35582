"""Spreading rows over threads. Numba's own `parallel` would kill forked workers."""

import os
import threading
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from typing import TypeVar

from django_jaccard_rec.engine.sets import Array

_Scratch = TypeVar("_Scratch")
_Result = TypeVar("_Result")
_Other = TypeVar("_Other")

_SMALLEST_BATCH, _LARGEST_BATCH = 32, 2048
_BATCHES_AHEAD = 4


def available_cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def side_by_side(
    first: Callable[[], _Result], second: Callable[[], _Other], threads: int
) -> tuple[_Result, _Other]:
    if threads == 1:
        return first(), second()
    with ThreadPoolExecutor(1) as pool:
        other = pool.submit(second)
        return first(), other.result()


def one_ahead(work: Callable[[_Other], _Result], parts: Sequence[_Other]) -> Iterator[_Result]:
    """Yield `work(part)` for one or more parts, each done while the last result is in use."""
    result = work(parts[0])
    with ThreadPoolExecutor(1) as pool:
        for part in parts[1:]:
            following = pool.submit(work, part)
            yield result
            result = following.result()
    yield result


def in_batches(
    work: Callable[[Array, _Scratch], _Result],
    new_scratch: Callable[[], _Scratch],
    rows: Array,
    threads: int,
) -> Iterator[_Result]:
    """Yield `work(batch, scratch)` for batches of the rows, in order."""
    size = min(_LARGEST_BATCH, len(rows) // (8 * threads) + _SMALLEST_BATCH)
    batches = [rows[start : start + size] for start in range(0, len(rows), size)]
    return on_threads(work, new_scratch, batches, threads)


def on_threads(
    work: Callable[[_Other, _Scratch], _Result],
    new_scratch: Callable[[], _Scratch],
    batches: Sequence[_Other],
    threads: int,
) -> Iterator[_Result]:
    """Yield `work(batch, scratch)` in order, computing only a little ahead of the consumer."""
    local = threading.local()

    def run(batch: _Other) -> _Result:
        if not hasattr(local, "scratch"):
            local.scratch = new_scratch()
        return work(batch, local.scratch)

    if threads == 1 or len(batches) == 1:
        yield from map(run, batches)
        return
    with ThreadPoolExecutor(threads) as pool:
        pending: deque[Future[_Result]] = deque()
        for batch in batches:
            pending.append(pool.submit(run, batch))
            if len(pending) > _BATCHES_AHEAD * threads:
                yield pending.popleft().result()
        while pending:
            yield pending.popleft().result()

"""Timing the stages of a run, and telling whoever watches."""

import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any, TextIO

lazy from tqdm import tqdm  # Slow to import, and of no use to cron.


class Stage:
    """`record` is what the run stores of it."""

    def __init__(self, record: dict[str, Any], move_bar: Callable[[int], Any]) -> None:
        self._record, self._move_bar, self._started = record, move_bar, time.perf_counter()

    def advance(self, count: int) -> None:
        self._record["seconds"] = round(time.perf_counter() - self._started, 3)
        self._move_bar(count)


class Progress:
    """Bars on a terminal, plain lines in a log, and nothing without a stream."""

    def __init__(self, stream: TextIO | None = None) -> None:
        self._stream = stream

    def say(self, line: str) -> None:
        if self._stream:
            self._stream.write(f"{line}\n")
            self._stream.flush()

    @contextmanager
    def stage(self, stages: list[dict[str, Any]], name: str, count: int) -> Iterator[Stage]:
        """Append a record to `stages`, and time the block in it."""
        stages.append(record := {"name": name, "seconds": 0.0, "count": count, "written": 0})
        with self._bar(name, count) as move_bar:
            stage = Stage(record, move_bar)
            yield stage
            stage.advance(0)
        written = f"{record['written']:,} lists written" if record["written"] else ""
        self.say(f"  {name:<28}{count:>10,}{record['seconds']:>9.2f} s  {written}".rstrip())

    @contextmanager
    def _bar(self, name: str, count: int) -> Iterator[Callable[[int], Any]]:
        if not (self._stream and self._stream.isatty()):
            yield lambda count: None
            return
        with tqdm(desc=f"  {name}", total=count, file=self._stream, leave=False, unit="") as bar:
            yield bar.update

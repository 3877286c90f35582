"""Timing the stages of a run, and telling whoever watches."""

import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any, TextIO


@dataclass
class Stage:
    advance: Callable[[int], None]
    written: int = 0

    def wrote(self, lists: int, owners: int) -> None:
        self.written += lists
        self.advance(owners)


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
        """Time the block and append its record to `stages`."""
        started = time.perf_counter()
        with self._bar(name, count) as advance:
            stage = Stage(advance)
            yield stage
        seconds = round(time.perf_counter() - started, 3)
        stages.append({"name": name, "seconds": seconds, "count": count, "written": stage.written})
        written = f"{stage.written:,} lists written" if stage.written else ""
        self.say(f"  {name:<28}{count:>10,}{seconds:>9.2f} s  {written}".rstrip())

    @contextmanager
    def _bar(self, name: str, count: int) -> Iterator[Callable[[int], Any]]:
        if not (self._stream and self._stream.isatty()):
            yield lambda count: None
            return
        from tqdm import tqdm  # Slow to import, and of no use to cron.

        with tqdm(desc=f"  {name}", total=count, file=self._stream, leave=False, unit="") as bar:
            yield bar.update

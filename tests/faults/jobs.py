"""Forked processes, which start at once, and a way to stop them at a chosen write."""

import multiprocessing
import os
import signal
import tempfile
import time
from contextlib import contextmanager, nullcontext
from itertools import count
from pathlib import Path
from pkgutil import resolve_name

from django.core.management import execute_from_command_line
from django.db import connection, connections

DEADLINE = 120

BETWEEN_WRITES = ("django_jaccard_rec.pipeline.storage.writer:Writer", "transaction")
# Old lists are deleted by now, and new ones not yet inserted.
INSIDE_A_WRITE = ("django_jaccard_rec.pipeline.storage.list_store", "insert_rows")
# The kept file is half written; whole but without its name; named, but its run not yet recorded.
WHILE_KEEPING = [
    (("django_jaccard_rec.pipeline.storage.array_file", "_padded"), 9),
    (("os", "replace"), 1),
    (("django_jaccard_rec.pipeline.runs.runner", "clear_changes"), 1),
]


def wait_for(condition, what):
    deadline = time.monotonic() + DEADLINE
    while not (result := condition()):
        if time.monotonic() > deadline:
            raise TimeoutError(f"Gave up waiting for {what}.")
        time.sleep(0.02)
    return result


@contextmanager
def tripwire(place, number, action):
    """Call `action` just before the `number`th call of the function at `place`."""
    owner, name = resolve_name(place[0]), place[1]
    function, calls = getattr(owner, name), count(1)

    def watched(*arguments, **keywords):
        if next(calls) == number:
            action()
        return function(*arguments, **keywords)

    setattr(owner, name, watched)
    try:
        yield
    finally:
        setattr(owner, name, function)


class Job:
    def __init__(self, function, log):
        def main():
            os.dup2(log.fileno(), 1)
            os.dup2(log.fileno(), 2)
            function()

        connections.close_all()  # A child must not share them.
        self._log = Path(log.name)
        self.process = multiprocessing.get_context("fork").Process(target=main)
        self.process.start()

    @property
    def output(self):
        return self._log.read_text()

    def send(self, number):
        os.kill(self.process.pid, number)

    def wait_until_paused(self):
        flags = os.WSTOPPED | os.WEXITED | os.WNOWAIT | os.WNOHANG
        state = wait_for(lambda: os.waitid(os.P_PID, self.process.pid, flags), "a pause")
        assert state.si_code == os.CLD_STOPPED, self.output

    def wait_until_it_says(self, text):
        wait_for(lambda: text in self.output or not self.process.is_alive(), repr(text))
        assert text in self.output, self.output

    def finish(self):
        """Let it run to its end, and return its exit code."""
        if self.process.is_alive():
            self.send(signal.SIGCONT)
        self.process.join(DEADLINE)
        assert not self.process.is_alive(), self.output
        return self.process.exitcode

    def kill(self):
        self.process.kill()
        self.process.join()


@contextmanager
def forked(function):
    with tempfile.NamedTemporaryFile() as log:
        job = Job(function, log)
        try:
            yield job
        finally:
            job.kill()


@contextmanager
def command(*arguments, pause=None):
    """Start `recompute_recommendations`. With `pause=(place, number)`, wait until it is there."""

    def main():
        connection.ensure_connection()  # So the connection that holds the lock is the newer.
        with tripwire(*pause, stop) if pause else nullcontext():
            execute_from_command_line(["manage.py", "recompute_recommendations", *arguments])

    def stop():
        signal.raise_signal(signal.SIGSTOP)

    with forked(main) as job:
        if pause:
            job.wait_until_paused()
        yield job


def complete(*arguments):
    with command(*arguments) as job:
        assert job.finish() == 0, job.output
        return job.output

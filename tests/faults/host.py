"""A sandbox process that loads the kernels once, and then forks for each scenario."""

import json
import os
import signal
import subprocess
import sys
from contextlib import contextmanager

import django
from django.core.management import call_command
from django.utils.module_loading import import_string

from tests.faults.jobs import forked


@contextmanager
def hosting(site):
    """Gives `play(scenario, **keywords)`, which returns what that function gives there."""

    def play(scenario, **keywords):
        name = f"{scenario.__module__}.{scenario.__name__}"
        print(json.dumps([name, keywords]), file=host.stdin, flush=True)
        code, output = json.loads(host.stdout.readline())
        assert code == 0, output
        return json.loads(output.splitlines()[-1])

    pipes = {"stdin": subprocess.PIPE, "stderr": None}
    with site.start("-m", __name__, **pipes, start_new_session=True) as host:
        try:
            yield play
        finally:
            os.killpg(host.pid, signal.SIGKILL)


def _serve():
    def perform():
        print(json.dumps(import_string(name)(**keywords)))

    django.setup()
    call_command("recompute_recommendations", verbosity=0)
    for line in sys.stdin:
        name, keywords = json.loads(line)
        with forked(perform) as job:
            job.process.join()
            print(json.dumps([job.process.exitcode, job.output]), flush=True)


if __name__ == "__main__":
    _serve()

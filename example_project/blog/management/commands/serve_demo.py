import os
import subprocess
import sys
from pathlib import Path
from typing import Any

from django.core.management.commands import runserver
from django.utils.autoreload import DJANGO_AUTORELOAD_ENV

MANAGE = Path(__file__).resolve().parents[3] / "manage.py"


class Command(runserver.Command):
    help = "Serve the blog, beside a worker that keeps its lists up to date."

    def handle(self, *args: Any, **options: Any) -> None:
        # The reloader runs this command again in a child, which needs no worker of its own.
        if os.environ.get(DJANGO_AUTORELOAD_ENV):
            super().handle(*args, **options)
            return
        command = [
            sys.executable,
            str(MANAGE),
            "recompute_recommendations",
            "--watch",
            "--verbosity=0",
        ]
        with subprocess.Popen(command) as worker:
            try:
                super().handle(*args, **options)
            except KeyboardInterrupt:
                pass
            finally:
                worker.terminate()

import os
import subprocess
import sys
from typing import Any

from django.conf import settings
from django.core.management.commands import runserver
from django.utils.autoreload import DJANGO_AUTORELOAD_ENV


class Command(runserver.Command):
    help = "Serve the blog, beside a worker that keeps its lists up to date."

    def handle(self, *args: Any, **options: Any) -> None:
        # The reloader runs this command again in a child, which needs no worker of its own.
        if os.environ.get(DJANGO_AUTORELOAD_ENV):
            return super().handle(*args, **options)
        manage = [sys.executable, settings.BASE_DIR / "manage.py"]
        command = [*manage, "recompute_recommendations", "--watch", "--verbosity=0"]
        with subprocess.Popen(command) as worker:
            try:
                super().handle(*args, **options)
            except KeyboardInterrupt:
                pass
            finally:
                worker.terminate()

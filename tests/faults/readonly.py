"""A run from an install directory and a home that cannot be written to."""

import os
import shutil
from pathlib import Path

from tests.faults.servers import run, small_disk
from tests.sandbox.site import ROOT

_SCRIPT = """
import django, django_jaccard_rec
django.setup()
from tests.faults import store
print(django_jaccard_rec.__file__, len(store.compute(store.LONG + 1)), store.last_run().status)
"""


def run_read_only(site):
    """Unlike the other scenarios this is called from outside, since it needs a new interpreter."""
    with small_disk() as folder:
        package, uncompiled = "django_jaccard_rec", shutil.ignore_patterns("__pycache__")
        shutil.copytree(ROOT / package, Path(folder, package), ignore=uncompiled)
        run("mount", "-o", "remount,ro", folder)
        site = site.with_variables(
            HOME=folder,
            XDG_CACHE_HOME=folder,
            NUMBA_CACHE_DIR="",
            PYTHONPATH=os.pathsep.join([folder, str(ROOT)]),
        )
        source, lists, status = site.python("-P", "-c", _SCRIPT).split()
        return {"read-only": source.startswith(folder), "lists": int(lists), "run": status}

"""A database that version 0.1.1 filled, opened by the present code."""

import json
import os
import subprocess
from pathlib import Path

import pytest

from tests.sandbox.site import ROOT, Site, _new_database

RELEASE = "93b1b52"


@pytest.fixture
def released(request):
    """Kept between test runs, and Numba's compiled code with it."""
    folder = request.config.cache.mkdir(f"release-{RELEASE}")
    archive = subprocess.check_output(["git", "archive", RELEASE, "django_jaccard_rec"], cwd=ROOT)
    subprocess.run(["tar", "-x", "-C", folder], input=archive, check=True)
    return folder


def running(site, code):
    return site.with_variables(
        DJANGO_SETTINGS_MODULE="old_site.settings",
        PYTHONPATH=os.pathsep.join([str(code), str(Path(__file__).parent)]),
        PYTHONSAFEPATH="1",  # Or the working directory would come first.
    )


def step(site, name):
    return site.manage("shell", "-v0", "-c", f"from old_site.steps import *; {name}")


def test_everything_is_kept_and_served(released):
    with _new_database(os.environ.get("DATABASE_URL")) as url:
        old, new = running(Site(url), released), running(Site(url), ROOT)
        assert str(released) in step(old, "print(shortcuts.__file__)")
        old.manage("migrate", "--run-syncdb")
        step(old, "fill()")
        old.manage("recompute_recommendations")
        before = json.loads(step(old, "show()"))
        for lists in (before["Small"]["related"][0], before["Small"]["recommended"][0]):
            assert lists[:2] == ["8", "7"]
            assert "5" in lists
            assert "4" not in lists

        # There and back again: pins and blocks change their columns on the way.
        for target in ([], ["jaccard_rec", "0007"], []):
            new.manage("migrate", *target)
        new.manage("check", "--database", "default", "--fail-level", "WARNING")
        assert json.loads(step(new, "show()")) == before

        new.manage("recompute_recommendations", "--changed")
        for name, after in json.loads(step(new, "show()")).items():
            for links in ("tags", "favourites", "dismissals"):
                assert after[links] == before[name][links]
            assert set(after["related"][0]) == set(before[name]["related"][0])
            assert after["related"][0][:2] == before[name]["related"][0][:2]

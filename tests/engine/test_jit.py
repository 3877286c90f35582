"""Whole runs give the same lists without Numba's private interface, and without its compiler."""

import json

import pytest

from tests.sandbox.site import new_site

RUN = """
import json, warnings, django, numba
numba.__version__ = {version!r} or numba.__version__
django.setup()
from django.core.management import call_command
from django_jaccard_rec.engine.jit import USES_INTERNALS
from django_jaccard_rec.models import StoredList
StoredList.objects.all().delete()
warnings.simplefilter("error")
call_command("recompute_recommendations", verbosity=0)
rows = StoredList.objects.order_by("kind", "owner")
lists = [[bytes(each).hex() for each in row] for row in rows.values_list("entry_keys", "evidence")]
print(json.dumps([USES_INTERNALS, lists]))
"""


def run(site, version=""):
    return json.loads(site.python("-c", RUN.format(version=version)))


@pytest.fixture(scope="module")
def site():
    options = {"features": ["tags", "title", "body", "fans"], "scoring": {"common_above": 6}}
    with new_site(**options) as site:
        site.call("tests.sandbox.data.generate", items=40, users=15, favourites=150, words=60)
        yield site


def test_without_the_compiler(site):
    _, lists = run(site)
    assert any(evidence for _, evidence in lists)
    assert run(site.with_variables(NUMBA_DISABLE_JIT="1")) == [False, lists]


def test_with_a_release_of_numba_newer_than_any_tested(site):
    assert run(site, "99.0.0") == [False, run(site)[1]]

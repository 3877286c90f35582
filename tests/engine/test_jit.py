"""The engine gives the same lists without Numba's private interface, and without its compiler."""

import json

from tests.sandbox.site import Site, new_site

RUN = """
import json, warnings, django
django.setup()
from django.core.management import call_command
from django_jaccard_rec.models import StoredList
StoredList.objects.all().delete()
warnings.simplefilter("error")
call_command("recompute_recommendations", verbosity=0)
rows = StoredList.objects.order_by("kind", "owner").values_list("entry_keys", "evidence")
print(json.dumps([[bytes(each).hex() for each in row] for row in rows]))
"""
SEARCH = """
import numba
numba.__version__ = "99.0.0"
import sys
from django_jaccard_rec.scoring import TEXTBOOK
from tests.engine.helpers import search, space_of
print(search(space_of([(1, [{1, 2}, {2, 3, 4}, {1, 2}])], TEXTBOOK), 2)[0])
print([name for name in sys.modules if name.endswith("numba_internals")])
"""


def test_a_whole_run_without_the_compiler():
    options = {"features": ["tags", "title", "body", "fans"], "scoring": {"common_above": 6}}
    with new_site(**options) as site:
        site.call("tests.sandbox.data.generate", items=40, users=15, favourites=150, words=60)
        compiled = site.python("-c", RUN)
        assert any(evidence for _, evidence in json.loads(compiled))
        assert site.with_variables(NUMBA_DISABLE_JIT="1").python("-c", RUN) == compiled


def test_a_release_of_numba_newer_than_any_tested():
    assert Site("").python("-c", SEARCH) == "[(2, 1.0), (1, 0.25)]\n[]\n"

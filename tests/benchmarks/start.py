"""A small site, where starting up is most of the work."""

import tempfile
from functools import partial

from tests.benchmarks.report import RECOMPUTE, cost_of, full_run, in_turn, table, times
from tests.sandbox.site import new_site


def run(options):
    with new_site() as site:
        site.call("tests.sandbox.data.generate", items=500, users=100, favourites=1000)
        site.python(*RECOMPUTE)

        def compiling():
            with tempfile.TemporaryDirectory() as cache:
                return full_run(site.with_variables(NUMBA_CACHE_DIR=cache), options)

        contenders = {
            "`manage.py check`": partial(cost_of, site, "-m", "django", "check"),
            "whole command, kernels cached": partial(full_run, site, options),
            "whole command, compiling": compiling,
            "`--changed`, nothing to do": partial(cost_of, site, *RECOMPUTE, "--changed"),
        }
        costs = in_turn(contenders.values(), 3 * options.rounds)
    rows = zip(contenders, costs, (times(c.seconds, costs[0].seconds) for c in costs), strict=True)
    table(["500 posts, 100 users", "cost", "against `check`"], rows)

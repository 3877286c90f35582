"""Real data sets on every database, long articles, and UUID keys."""

from functools import partial

from tests.benchmarks.report import RECOMPUTE, full_run, in_turn, table
from tests.sandbox.site import new_site


def run(options):
    table(["Whole command", *options.servers], _rows(options))


def _rows(options):
    def load(name, **keywords):
        return "load", {"folder": str(options.data / name), **keywords}

    cases = {
        "se-travel-2012": ({}, *load("se-travel-2012")),
        "citeulike-a": ({}, *load("citeulike-a")),
        "tate": ({}, *load("tate")),
        "gowalla": ({}, *load("gowalla", favourites="train")),
        "tate, UUID keys": ({"models": ["UuidItem"]}, *load("tate", model="UuidItem")),
        "50,000 articles of 1,000 words": (
            {"features": ["tags", "title", "body"]},
            "generate",
            {"items": 50_000, "words": 1000},
        ),
    }
    for name, (declared, function, keywords) in cases.items():
        if not options.only.search(name):
            continue
        costs = []
        for server in options.servers.values():
            with new_site(server, **declared) as site:
                site.call(f"tests.sandbox.data.{function}", **keywords)
                site.python(*RECOMPUTE)
                costs += in_turn([partial(full_run, site, options)], options.rounds)
        yield name, *costs

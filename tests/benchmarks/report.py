"""Timing processes, and printing what was found as Markdown."""

import json
import os
import time
from statistics import median
from typing import NamedTuple

RECOMPUTE = ("-m", "django", "recompute_recommendations")


class Cost(NamedTuple):
    seconds: float
    mebibytes: float

    def __str__(self):
        return f"{self.seconds:.3g} s, {self.mebibytes:,.0f} MiB"


def call(function, **keywords):
    """The arguments with which `cost_of` calls a function inside the site."""
    return "-m", "tests.sandbox.call", function, json.dumps(keywords)


def measured(site, *arguments):
    """What a process printed, and its cost from start to exit."""
    started = time.perf_counter()
    with site.start(*arguments, stderr=None) as process:
        out = process.stdout.read()
        _, status, usage = os.wait4(process.pid, 0)
    if status:
        raise RuntimeError(f"{arguments} failed")
    return out, Cost(time.perf_counter() - started, usage.ru_maxrss / 1024)


def cost_of(site, *arguments):
    return measured(site, *arguments)[1]


def full_run(site, options):
    """The whole command, into an empty store."""
    site.call("tests.benchmarks.inside.empty_store")
    return cost_of(site, *RECOMPUTE, "--threads", str(options.threads))


def in_turn(contenders, rounds):
    """Run each function once a round. Gives the median time and the highest peak of each."""
    costs = [[contender() for contender in contenders] for _ in range(rounds)]
    return [
        Cost(median(cost.seconds for cost in each), max(cost.mebibytes for cost in each))
        for each in zip(*costs, strict=True)
    ]


def times(slower, faster):
    ratio = slower / faster
    return f"{ratio:.0f}×" if ratio >= 20 else f"{ratio:.1f}×" if ratio >= 1.5 else f"{ratio:.2f}×"


def table(headings, rows):
    """Rows are printed as they come."""
    print(f"| {' | '.join(headings)} |\n|{' --- |' * len(headings)}", flush=True)
    for row in rows:
        print(f"| {' | '.join(map(str, row))} |", flush=True)
    print(flush=True)

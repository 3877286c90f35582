"""Awkward data, at two sizes. Ten times the size would be a hundred times the work if quadratic."""

from functools import partial

from tests.benchmarks.report import RECOMPUTE, full_run, in_turn, table, times
from tests.sandbox.site import new_site

SHAPES = {
    "one tag on every item": "one_tag",
    "identical sets": "identical",
    "the same 60 words on every item": "boilerplate",
    "12 of 128 equally common tags on every item": "equally_common",
    "32 tags on every item, each one of 4": "few_values",
    "one post that every user favourited (a user per item)": "one_hit",
    "one user with half the items as favourites": "hoarder",
    "a partition per 10 items": "partitions",
}


def run(options):
    table(["Shape, whole command", "10,000 items", "100,000 items", "ratio"], _rows(options))


def _rows(options):
    for name, shape in SHAPES.items():
        if not options.only.search(name):
            continue
        costs = []
        for items in (10_000, 100_000):
            with new_site(partition_by=["section"] if shape == "partitions" else []) as site:
                site.call(f"{__name__}.build", shape=shape, items=items)
                site.python(*RECOMPUTE)
                costs += in_turn([partial(full_run, site, options)], options.rounds)
        yield name, *costs, times(costs[1].seconds, costs[0].seconds)


def build(shape, items):
    import numpy as np

    from tests.sandbox.data import fill, zipf_tags

    rng, everyone = np.random.default_rng(0), range(1, items + 1)
    tags = list(zip(*(each.tolist() for each in zipf_tags(rng, items)), strict=True))
    liked = [(user, item) for user in everyone for item in rng.integers(1, items, 3).tolist()]
    if shape == "one_tag":
        tags += [(item, "everywhere") for item in everyone]
    elif shape == "identical":
        tags, liked = [(item, name) for item in everyone for name in "abcde"], []
    elif shape == "equally_common":
        tags = [(item, tag) for item in everyone for tag in rng.permutation(128)[:12].tolist()]
    elif shape == "few_values":
        values = rng.integers(0, 4, (items, 32)) + np.arange(0, 128, 4)
        tags = [(item, tag) for item, row in enumerate(values.tolist(), 1) for tag in row]
    elif shape == "one_hit":
        liked += [(user, 1) for user in everyone]
    elif shape == "hoarder":
        liked += [(1, item) for item in everyone[::2]]
    title = " ".join(f"w{n}" for n in range(60 if shape == "boilerplate" else 0))
    fill([title] * items, tags, liked, sections=items // 10)

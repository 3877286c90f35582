"""Tagging and reading, beside django-taggit, on tate."""

import time
from collections import defaultdict

from tests.benchmarks.command import RIVALS
from tests.benchmarks.report import RECOMPUTE, table, times
from tests.sandbox.files import read_rows
from tests.sandbox.site import new_site


def run(options):
    table(["On tate, SQLite", "this app", "django-taggit", "ratio"], _rows(options))


def _rows(options):
    with new_site(apps=RIVALS, features=["tags"]) as site:
        ours, theirs = site.call(f"{__name__}.tag", folder=str(options.data / "tate"))
        name = "`bulk_tag` against `add` per item in one transaction"
        yield name, f"{ours:.3g} s", f"{theirs:.3g} s", times(theirs, ours)
        site.python(*RECOMPUTE)
        ours, theirs = site.call(f"{__name__}.read", rounds=options.rounds)
        name = "`related_items` against `similar_objects()`"
        yield name, f"{ours * 1000:.3g} ms", f"{theirs * 1000:.3g} ms", times(theirs, ours)


def tag(folder):
    from django.db import transaction

    from django_jaccard_rec.shortcuts import bulk_tag
    from tests.benchmarks.rivals.models import TaggitItem
    from tests.sandbox.models import Item

    names = defaultdict(list)
    for item, name in read_rows(folder, "tags"):
        names[int(item)].append(name)
    ours, theirs = (
        model.objects.bulk_create(model(pk=int(n), title=t) for n, t in read_rows(folder, "items"))
        for model in (Item, TaggitItem)
    )
    started = time.perf_counter()
    bulk_tag((item, name) for item in ours for name in names[item.pk])
    between = time.perf_counter()
    with transaction.atomic():
        for item in theirs:
            if names[item.pk]:
                item.tags.add(*names[item.pk])
    return between - started, time.perf_counter() - between


def read(rounds):
    from statistics import median

    from django_jaccard_rec.shortcuts import related_items
    from tests.benchmarks.inside import median_seconds, sample
    from tests.benchmarks.rivals.models import TaggitItem
    from tests.sandbox.models import Item

    items = [item for item in sample(Item, 200) if item.tags.names()]
    twins = [TaggitItem.objects.get(pk=item.pk) for item in items]
    costs = [
        (
            median_seconds(related_items, items),
            median_seconds(lambda i: i.tags.similar_objects(), twins),
        )
        for _ in range(rounds)
    ]
    return [median(each) for each in zip(*costs, strict=True)]

"""How soon `--watch` shows a change, and how far partial runs drift from a full one."""

import random
import time
from statistics import mean, median

from tests.benchmarks.report import RECOMPUTE, table
from tests.sandbox.site import new_site


def run(options):
    headings = [
        "`--watch`, 100,000 items",
        "new post, median",
        "worst",
        "new favourite, median",
        "worst",
    ]
    table(headings, _latencies(options))
    with new_site() as site:
        site.call("tests.sandbox.data.load", folder=str(options.data / "citeulike-a"))
        rows = [["citeulike-a", *row] for row in site.call(f"{__name__}.drift")]
    with new_site(features=["tags", "text"]) as site:
        folders = [str(options.data / name) for name in ("rust-blog", "peps")]
        site.call("tests.sandbox.data.compose_articles", folders=folders, items=options.articles)
        rows += [["long articles", *row] for row in site.call(f"{__name__}.drift")]
    headings = [
        "Drift",
        "items added",
        "related: top 10 kept",
        "recommended: top 10 kept",
    ]
    table(headings, rows)


def _latencies(options):
    for database, server in options.servers.items():
        with new_site(server) as site:
            site.call(
                "tests.sandbox.data.generate", items=100_000, users=10_000, favourites=500_000
            )
            site.python(*RECOMPUTE)
            with site.start(*RECOMPUTE, "--watch", "-v0", stderr=None) as worker:
                try:
                    delays = site.call(f"{__name__}.publish_and_favourite")
                finally:
                    worker.terminate()
        yield database, *(f"{summary(each):.2f} s" for each in delays for summary in (median, max))


def _seconds_until(happened):
    started = time.perf_counter()
    while not happened():
        assert time.perf_counter() - started < 120
        time.sleep(0.02)
    return time.perf_counter() - started


def publish_and_favourite():
    """Each change is made as soon as the last is seen, so the worker may still be busy."""
    from django.contrib.auth.models import User
    from django.db import transaction

    from django_jaccard_rec.models import ListKind, StoredList
    from django_jaccard_rec.shortcuts import favourite, related_items
    from tests.benchmarks.inside import sample
    from tests.sandbox.models import Item

    def publish(twin):
        title, names = twin.title, twin.tags.names()
        with transaction.atomic():
            post = Item(title=title)
            post.save()
            post.tags.add(*names)
        return _seconds_until(lambda: related_items(post) and post in related_items(twin, count=20))

    def like(user, item):
        lists = StoredList.objects.filter(**address, owner=str(user.pk))
        before = lists.get().digest
        favourite(user, item)
        return _seconds_until(lambda: lists.get().digest != before)

    address = StoredList.objects.filter(kind=ListKind.RECOMMENDED).values(
        "recommender", "kind", "listed"
    )[0]
    twins, liked, users = sample(Item, 21), sample(Item, 20, seed=1), sample(User, 20)
    publish(twins.pop())  # Waits for the worker to have read everything.
    delays = [(publish(t), like(u, i)) for t, u, i in zip(twins, users, liked, strict=True)]
    return list(zip(*delays, strict=True))


def drift():
    """Items, with their tags and favourites, arrive ten at a time, each lot followed by a run."""
    from django_jaccard_rec.pipeline.runs.runner import Recomputer
    from django_jaccard_rec.registry import recommender_for
    from tests.benchmarks.inside import stored_lists
    from tests.sandbox.models import Item

    def lists():
        return [stored_lists(kind) for kind in ("RELATED", "RECOMMENDED")]

    def kept(partial, full):
        shares = [
            len({*partial[o][:10]} & {*keys[:10]}) / len(keys[:10])
            for o, keys in full.items()
            if keys
        ]
        return f"{mean(shares):.1%}" if shares else "–"

    keys = list(Item.objects.values_list("pk", flat=True))
    rows = []
    for share in (0.01, 0.1):
        late = random.Random(0).sample(keys, round(share * len(keys)))
        Item.objects.filter(pk__in=late).update(published=False)
        recomputer = Recomputer(recommender_for(Item), warm=True)
        recomputer.run()
        for start in range(0, len(late), 10):
            Item.objects.filter(pk__in=late[start : start + 10]).update(published=True)
            recomputer.run(full=False)
        partial = lists()
        recomputer.run()
        rows.append([f"{share:.0%}", *map(kept, partial, lists(), strict=False)])
    return rows

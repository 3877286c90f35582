"""What one new article costs a new process, and what the host site pays for a delete."""

from functools import partial

from tests.benchmarks.report import RECOMPUTE, call, cost_of, full_run, in_turn, table, times
from tests.sandbox.site import new_site


def run(options):
    folders = [str(options.data / name) for name in ("rust-blog", "peps")]
    with new_site(features=["tags", "text"]) as site:
        site.call("tests.sandbox.data.compose_articles", folders=folders, items=options.articles)
        rows = [[f"{options.articles:,} long articles", *_one_new(site, options)]]
    with new_site(stored=1000) as site:
        site.call("tests.sandbox.data.generate", items=20_000, users=2000, favourites=100_000)
        rows += [["20,000 generated items, `stored = 1000`", *_one_new(site, options)]]
    table(["One new item", "full run", "`--changed`", "time", "memory"], rows)

    costs = []
    for name in ("delete_plainly", "delete"):
        with new_site() as site:
            site.call(f"{__name__}.write_posts")
            costs.append(cost_of(site, *call(f"{__name__}.{name}")))
    row = ["50,000 of 10 kB", *costs, times(costs[1].mebibytes, costs[0].mebibytes)]
    table(["Deleting posts", "one SQL statement", "`delete()`", "memory"], [row])


def _one_new(site, options):
    def refresh():
        site.call(f"{__name__}.publish")
        return cost_of(site, *RECOMPUTE, "--changed")

    contenders = [partial(full_run, site, options), refresh]
    in_turn(contenders, 1)  # Compiles the kernels.
    full, changed = in_turn(contenders, options.rounds)
    return full, changed, *map(times, changed, full, strict=False)


def publish():
    from tests.sandbox.models import Item

    first, second = Item.objects.order_by("?")[:2]
    Item.objects.create(title=first.title, body=f"{first.body[:3000]} {second.body[3000:]}")


def write_posts():
    from tests.sandbox.data import fill

    count = 50_000
    fill(
        ["Post"] * count, [(n + 1, n % 100) for n in range(count)], bodies=["text " * 2000] * count
    )


def delete_plainly():
    """What Django does for a model that nothing refers to."""
    from django.db import connection

    connection.cursor().execute("DELETE FROM sandbox_item")


def delete():
    from tests.sandbox.models import Item

    Item.objects.all().delete()

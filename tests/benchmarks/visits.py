"""What counting one page view costs, through Django's whole request cycle."""

import multiprocessing
import time
from statistics import median, quantiles

from tests.benchmarks.report import table
from tests.sandbox.site import new_site

ITEMS, STORED_VIEWS, REQUESTS, WORKERS = 2000, 200_000, 500, 8
CASES = ["counted", "repeated", "past the limit", "privacy control"]


def run(options):
    single, loaded = [], []
    for name, server in options.servers.items():
        with new_site(server, features=["tags", "visits"]) as site:
            costs = site.call(f"{__name__}.measure")
            loaded.append([name, *site.call(f"{__name__}.measure_under_load")])
        single.append([name, *(f"{mid:.2f} ms ({worst:.2f}), {n}" for mid, worst, n in costs)])
    title = f"One view, beside {STORED_VIEWS:,} stored: median (99th percentile), queries"
    table([title, *CASES], single)
    title = f"{WORKERS} processes, without a pause"
    table([title, "views a second", "median", "99th percentile", "lost"], loaded)


def _view_times(keys, address="127.0.0.1", **headers):
    """The milliseconds that each view takes."""
    from django.test import Client
    from django.urls import reverse

    headers |= {"User-Agent": "Mozilla/5.0", "Sec-Fetch-Site": "same-origin"}
    client, url = Client(headers=headers, REMOTE_ADDR=address), reverse("jaccard_rec:visit")

    def view(key):
        data = f"visit={address}&model=sandbox.item&key={key}"
        started = time.perf_counter()
        client.post(url, data, "application/x-www-form-urlencoded")
        return (time.perf_counter() - started) * 1000

    return list(map(view, keys))


def measure():
    from django.conf import settings
    from django.db import connection
    from django.test.utils import CaptureQueriesContext

    from django_jaccard_rec.models import Visit
    from django_jaccard_rec.visits import bulk_visit
    from tests.sandbox.models import Item

    items = Item.objects.bulk_create(Item(pk=pk) for pk in range(1, ITEMS + 1))
    bulk_visit((str(n // 5), items[n * 7 % ITEMS], None) for n in range(STORED_VIEWS))

    def cost(limit, **headers):
        settings.JACCARD_REC_VIEWS_PER_HOUR = limit
        spent = _view_times(range(1, REQUESTS), **headers)
        with CaptureQueriesContext(connection) as queries:
            _view_times([REQUESTS], **headers)
        return median(spent), quantiles(spent, n=100)[-1], len(queries)

    settings.JACCARD_REC_PROXY_COUNT = 0
    costs = [cost(10_000), cost(10_000), cost(100), cost(10_000, sec_gpc="1")]
    assert Visit.objects.count() == STORED_VIEWS + REQUESTS
    return costs


def measure_under_load():
    from django.conf import settings
    from django.db import connections

    from django_jaccard_rec.models import Visit

    settings.JACCARD_REC_PROXY_COUNT, settings.JACCARD_REC_VIEWS_PER_HOUR = 0, None
    before = Visit.objects.count()
    connections.close_all()  # A child must not share them.
    readers = [(range(1, ITEMS + 1), f"192.0.2.{n}") for n in range(WORKERS)]
    with multiprocessing.get_context("fork").Pool(WORKERS) as pool:
        started = time.perf_counter()
        spent = [each for times in pool.starmap(_view_times, readers, 1) for each in times]
        rate = len(spent) / (time.perf_counter() - started)
    lost = before + len(spent) - Visit.objects.count()
    return f"{rate:,.0f}", f"{median(spent):.1f} ms", f"{quantiles(spent, n=100)[-1]:.1f} ms", lost

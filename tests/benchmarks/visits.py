"""What counting one page view costs, through Django's whole request cycle."""

import time
from statistics import median, quantiles

from tests.benchmarks.report import table
from tests.sandbox.site import new_site

ITEMS, STORED_VIEWS, REQUESTS = 2000, 200_000, 500
CASES = ["counted", "repeated", "past the limit", "privacy control"]


def run(options):
    title = f"One view, beside {STORED_VIEWS:,} stored: median (99th percentile), queries"
    table([title, *CASES], _rows(options))


def _rows(options):
    for name, server in options.servers.items():
        with new_site(server, features=["tags", "visits"]) as site:
            costs = site.call(f"{__name__}.measure")
        yield name, *(f"{mid:.2f} ms ({worst:.2f}), {queries}" for mid, worst, queries in costs)


def measure():
    from django.conf import settings
    from django.db import connection
    from django.test import Client
    from django.test.utils import CaptureQueriesContext
    from django.urls import reverse

    from django_jaccard_rec.models import Visit
    from django_jaccard_rec.visits import bulk_visit
    from tests.sandbox.models import Item

    items = Item.objects.bulk_create(Item(pk=pk) for pk in range(1, ITEMS + 1))
    bulk_visit((str(n // 5), items[n * 7 % ITEMS], None) for n in range(STORED_VIEWS))
    client = Client(headers={"User-Agent": "Mozilla/5.0", "Sec-Fetch-Site": "same-origin"})
    url = reverse("jaccard_rec:visit")

    def cost(limit, **headers):
        def view(key):
            data = f"visit=one&model=sandbox.item&key={key}"
            started = time.perf_counter()
            client.post(url, data, "application/x-www-form-urlencoded", headers=headers)
            return (time.perf_counter() - started) * 1000

        settings.JACCARD_REC_VIEWS_PER_HOUR = limit
        spent = [view(key) for key in range(1, REQUESTS)]
        with CaptureQueriesContext(connection) as queries:
            view(REQUESTS)
        return median(spent), quantiles(spent, n=100)[-1], len(queries)

    settings.JACCARD_REC_PROXY_COUNT = 0
    costs = [cost(10_000), cost(10_000), cost(100), cost(10_000, sec_gpc="1")]
    assert Visit.objects.count() == STORED_VIEWS + REQUESTS
    return costs

"""What the benchmarks of behaviour call inside a site."""

from datetime import UTC, datetime, timedelta

import numpy as np
from django.contrib.auth.models import User
from django.db import connection
from django.utils import timezone

from django_jaccard_rec.db.bulk import insert_rows
from django_jaccard_rec.db.keys import link_type_id
from django_jaccard_rec.models import RunResult, Visit
from django_jaccard_rec.shortcuts import (
    bulk_favourite,
    bulk_visit,
    recommended_for,
    recommended_from,
)
from tests.benchmarks.orders.models import Line, Order
from tests.sandbox.data import fill, load, zipf
from tests.sandbox.files import read_rows
from tests.sandbox.models import Item


def _time(stamp):
    return datetime.fromtimestamp(int(stamp), UTC)


def load_groups(folder, name):
    load(folder, favourites="none")
    rows = read_rows(folder, name)
    if name == "visits":
        items, start = Item.objects.in_bulk(), timezone.now() - timedelta(seconds=len(rows))
        bulk_visit(
            (visit, items[int(item)], start + timedelta(seconds=n))
            for n, (visit, item, _) in enumerate(rows)
        )
    else:
        times = {int(row[0]): _time(row[2]) for row in rows}
        Order.objects.bulk_create(Order(pk=pk, placed_at=time) for pk, time in times.items())
        Line.objects.bulk_create(Line(order_id=row[0], item_id=row[1]) for row in rows)


def load_favourites(folder, name):
    load(folder, favourites="none")
    rows, items = read_rows(folder, name), Item.objects.in_bulk()
    users = {row[0]: User(pk=int(row[0]), username=row[0]) for row in rows}
    User.objects.bulk_create(users.values())
    bulk_favourite((users[user], items[int(item)], *map(_time, when)) for user, item, *when in rows)


def following(name, histories):
    lists = (recommended_from(each, model=Item, name=name, count=20) for each in histories)
    return [[item.pk for item in items] for items in lists]


def recommended(users):
    lists = (recommended_for(User(pk=user), Item, count=20) for user in users)
    return [[item.pk for item in items] for items in lists]


def estimates():
    return RunResult.objects.get().estimates


def generate_views(items, views):
    """Visits of five views on average over 80 days. Each starts at a Zipf item and stays near."""
    rng = np.random.default_rng(0)
    fill([""] * items)
    visits = np.cumsum(rng.random(views) < 0.2)
    first = rng.permutation(items)[zipf(rng, items, visits[-1] + 1, 0.8) - 1]
    viewed = (first[visits] + zipf(rng, 2000, views) * rng.choice([-1, 1], views)) % items + 1
    numbers = rng.integers(2**63, size=visits[-1] + 1)[visits]
    # A thousand visitors are on the site at once, so their views are interleaved.
    order = (np.arange(views) + rng.integers(5000, size=views)).argsort()
    start, gap = timezone.now() - timedelta(days=80), timedelta(days=80) / views
    adapt, content_type = connection.ops.adapt_datetimefield_value, link_type_id(Item)
    columns = ["content_type", "object_int", "visit", "created"]
    with connection.schema_editor() as editor:
        for index in Visit._meta.indexes:  # Building them afterwards is several times quicker.
            editor.remove_index(Visit, index)
        for at in range(0, views, 100_000):
            some = order[at : at + 100_000]
            pairs = enumerate(zip(viewed[some].tolist(), numbers[some].tolist(), strict=True), at)
            rows = [(content_type, *pair, adapt(start + n * gap)) for n, pair in pairs]
            insert_rows(Visit, columns, rows, using="default")
        connection.check_constraints()
        for index in Visit._meta.indexes:
            editor.add_index(Visit, index)
    if connection.vendor == "postgresql":
        connection.cursor().execute("VACUUM ANALYZE")

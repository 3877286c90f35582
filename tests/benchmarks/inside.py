"""What the benchmarks call inside a site."""

import os
import random
import time
from statistics import median

from django.apps import apps
from django.contrib.auth.models import User
from django.core.management.color import no_style
from django.db import connection
from django.template import Context, Template
from django.test import RequestFactory

from django_jaccard_rec.models import ListKind
from tests.pipeline.helpers import stored
from tests.sandbox.models import Item


def empty_tables(labels):
    tables = [apps.get_model(label)._meta.db_table for label in labels]
    connection.ops.execute_sql_flush(connection.ops.sql_flush(no_style(), tables))


def empty_store():
    empty_tables(["jaccard_rec.StoredList", "jaccard_rec.PopularItem"])


def stored_lists(kind):
    lists = stored(Item, ListKind[kind])
    return {owner: [key for key, _ in entries] for owner, entries in lists.items()}


def sample(model, count, seed=0):
    keys = list(model.objects.values_list("pk", flat=True))
    return [model.objects.get(pk=key) for key in random.Random(seed).choices(keys, k=count)]


def median_seconds(function, arguments):
    def seconds(argument):
        started = time.perf_counter()
        function(argument)
        return time.perf_counter() - started

    return median(map(seconds, arguments))


def set_file_cache(filled):
    """Have the system hold the database's files in memory or, for SQLite, drop them."""
    if connection.vendor == "postgresql":
        with connection.cursor() as cursor:
            cursor.execute("CREATE EXTENSION IF NOT EXISTS pg_prewarm")
            cursor.execute(
                "SELECT pg_prewarm(oid, 'read') FROM pg_class"
                " WHERE relnamespace = 'public'::regnamespace AND relkind IN ('r', 'i')"
            )
        return
    with open(connection.settings_dict["NAME"], "rb") as file:
        if not filled:
            os.posix_fadvise(file.fileno(), 0, 0, os.POSIX_FADV_DONTNEED)
        while filled and file.read(2**20):
            pass


def time_template_tags(seed, cached=True):
    """Median seconds for each of the two tags, rendered for items and users drawn at random."""
    related = Template("{% load jaccard_rec %}{% related_items item %}")
    recommended = Template('{% load jaccard_rec %}{% recommended_items "sandbox.Item" %}')

    def recommend(user):
        request.user = user
        assert "<a " in recommended.render(Context({"request": request}))

    request = RequestFactory().get("/")
    items, users = sample(Item, 1000, seed), sample(User, 1000, seed)
    set_file_cache(cached)
    note = "" if cached else ", file not cached"
    return {
        "`{% related_items %}`" + note: median_seconds(
            lambda i: related.render(Context({"item": i})), items
        ),
        "`{% recommended_items %}`" + note: median_seconds(recommend, users),
    }

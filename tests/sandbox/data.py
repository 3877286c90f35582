"""Filling the sandbox. Items and users are numbered from 1."""

from datetime import UTC, datetime
from itertools import islice
from random import Random
from uuid import UUID

import numpy as np
from django.apps import apps
from django.contrib.auth.models import User
from django.core.management.color import no_style
from django.db import connection

from django_jaccard_rec.shortcuts import bulk_favourite, bulk_tag
from tests.sandbox.files import read_rows


def zipf(rng, choices, size, exponent=1.0):
    odds = np.arange(1, choices + 1) ** -exponent
    return rng.choice(choices, size, p=odds / odds.sum()) + 1


def zipf_tags(rng, items, tags=20_000):
    """(item, tag) as arrays: 2 to 7 draws for each item."""
    owners = np.arange(1, items + 1).repeat(rng.integers(2, 8, items))
    return owners, zipf(rng, tags, len(owners))


def fill(titles, tags=(), favourites=(), *, model="Item", bodies=None, dates=None, sections=1):
    model = apps.get_model("sandbox", model)
    keys = list(range(len(titles) + 1))
    if model._meta.pk.get_internal_type() == "UUIDField":
        keys = [UUID(int=Random(key).getrandbits(128), version=4) for key in keys]
    items = [None] + [
        model(pk=keys[n], title=title, section=n % sections) for n, title in enumerate(titles, 1)
    ]
    for item, body in zip(islice(items, 1, None), bodies or [], strict=False):
        item.body = body
    for item, date in zip(islice(items, 1, None), dates or [], strict=False):
        item.published_at = date
    model.objects.bulk_create(items[1:], batch_size=1000)
    favourites = list(favourites)
    users = {n: User(pk=n, username=f"reader{n}") for n in {user for user, _ in favourites}}
    User.objects.bulk_create(users.values(), batch_size=1000, ignore_conflicts=True)
    bulk_tag((items[item], str(name)) for item, name in tags)
    bulk_favourite((users[user], items[item]) for user, item in favourites)
    with connection.cursor() as cursor:
        for statement in connection.ops.sequence_reset_sql(no_style(), [model, User]):
            cursor.execute(statement)
        if connection.vendor == "postgresql":
            cursor.execute("VACUUM ANALYZE")  # As autovacuum would, a minute later.


def load(folder, favourites="favourites", model="Item"):
    items = read_rows(folder, "items")
    fill(
        [row[1] for row in items],
        [(int(item), name) for item, name in read_rows(folder, "tags")],
        [(int(row[0]), int(row[1])) for row in read_rows(folder, favourites)],
        model=model,
        bodies=[row[2] for row in items if row[2:]],
        dates=[_moment(row[3]) for row in items if row[3:]],
    )


def _moment(text):
    return datetime.fromisoformat(text).replace(tzinfo=UTC) if text else None


def compose_articles(folders, items, words=1000):
    """Articles of about so many words, from runs of paragraphs in the folders' own."""
    sources = [row for folder in folders for row in read_rows(folder, "items")]
    paragraphs = [each for row in sources for each in row[2].split("\n\n")]
    lengths, rng = [len(each.split()) for each in paragraphs], Random(0)

    def article():
        chosen, length = [], 0
        while length < words:
            start = rng.randrange(len(paragraphs))
            chosen += paragraphs[start : start + 3]
            length += sum(lengths[start : start + 3])
        return "\n\n".join(chosen)

    fill([rng.choice(sources)[1] for _ in range(items)], bodies=(article() for _ in range(items)))


def generate(items, users=0, favourites=0, words=0, **options):
    """Zipf tags and title words; favourites skewed both by item and by user."""
    rng = np.random.default_rng(0)

    def texts(length):
        return [
            " ".join([f"w{n}" for n in row.tolist()])
            for row in zipf(rng, 50_000, (items, length)) + 100
        ]

    tags = zip(*(each.tolist() for each in zipf_tags(rng, items)), strict=True)
    liked = []
    if favourites:
        activity = rng.lognormal(0, 1, users)
        fans = rng.choice(users, 2 * favourites, p=activity / activity.sum()) + 1
        chosen = rng.permutation(items)[zipf(rng, items, len(fans), 0.8) - 1] + 1
        pairs = np.sort(rng.permutation(np.unique(fans << 32 | chosen))[:favourites])
        liked = zip((pairs >> 32).tolist(), (pairs & 0xFFFFFFFF).tolist(), strict=True)
    fill(texts(5), tags, liked, bodies=texts(words) if words else None, **options)

"""Called through `manage.py shell`. Uses only what both versions document."""

import json
from datetime import UTC, datetime
from uuid import UUID

from django.contrib.auth.models import User

from django_jaccard_rec import shortcuts
from django_jaccard_rec.favourites import bulk_favourite
from django_jaccard_rec.models import Dismissal, Favourite

from .models import Big, Named, Small, Unique

KEYS = {
    Small: lambda n: n + 1,
    Big: lambda n: 2**40 + n,
    Unique: lambda n: UUID(int=2**100 + n),
    Named: lambda n: str(n) if n % 2 else f"é-{n}",  # Some look like integers.
}


def items_of(model):
    return [model.objects.get(pk=KEYS[model](n)) for n in range(8)]


def fill():
    users = [User.objects.create(username=f"user-{n}") for n in range(5)]
    for model in KEYS:
        items = model.objects.bulk_create(model(pk=KEYS[model](n)) for n in range(8))
        for n, item in enumerate(items[:6]):
            item.tags.set(["Café", "C++", "🔥", "machine learning", "हिन्दी", "x"][n:])
        bulk_favourite(
            (user, item, datetime(2020, 1, 1 + day, tzinfo=UTC))
            for n, user in enumerate(users)
            for day, item in enumerate(items[: 2 + n])
        )
        shortcuts.dismiss(users[0], items[2])
        for source in (items[0], users[0]):
            shortcuts.pin(source, items[7])
            shortcuts.pin(source, items[6])
            shortcuts.block(source, items[3])
    shortcuts.pin(items_of(Small)[0], items_of(Named)[7])
    shortcuts.block(items_of(Small)[0], items_of(Unique)[0])


def show():
    def keys(objects):
        return [str(each.pk) for each in objects]

    def links(table, item):
        return list(table.objects.of_object(item).order_by("pk").values_list("user", "created"))

    users, source, found = User.objects.order_by("pk"), items_of(Small)[0], {}
    for model in KEYS:
        items = items_of(model)
        found[model.__name__] = {
            "tags": [sorted(item.tags.values_list("name", "slug")) for item in items],
            "favourites": [links(Favourite, item) for item in items],
            "dismissals": [links(Dismissal, item) for item in items],
            "related": [keys(shortcuts.related_items(item)) for item in items],
            "recommended": [keys(shortcuts.recommended_for(user, model)) for user in users],
            "similar": [keys(shortcuts.similar_users(user, model)) for user in users],
        }
    for model in (Named, Unique):
        found[model.__name__]["across"] = keys(shortcuts.related_items(source, model=model))
    print(json.dumps(found, default=str))

"""The most favourited items, for lists that would otherwise be short."""

from collections.abc import Iterable
from typing import Any

from django.db import connections
from django.db.models import CharField, Exists, F, Model, OuterRef, QuerySet
from django.db.models.functions import Cast, Collate

from django_jaccard_rec.db.keys import TEXT, UNIQUE_ID, Key, KeyIn, KeyKind, key_kind, type_id
from django_jaccard_rec.models import PopularItem
from django_jaccard_rec.reading.instances import Ranking, Source


def popular(
    model: type[Model], items: QuerySet[Any], count: int, *, excluding: Iterable[Key] = ()
) -> Ranking:
    """The `count` most popular of `items` at the last run, in one query."""
    kind = key_kind(model)
    rows = PopularItem.objects.filter(
        Exists(items.filter(pk=OuterRef(kind.column))), model=type_id(model)
    )
    if excluded := list(excluding):
        rows = rows.exclude(KeyIn(kind.column, excluded))
    by_key = _ascending(kind, connections[rows.db].vendor)
    keys = rows.order_by("-fans", by_key).values_list(kind.column, flat=True)[:count]
    return dict.fromkeys(keys, (Source.POPULAR, 0.0))


def _ascending(kind: KeyKind, vendor: str) -> F | Cast | Collate:
    """Orders keys as Python does, so that ties fall the same way on every database."""
    if kind is TEXT and vendor == "postgresql":
        return Collate(kind.column, "C")  # Not by the server's locale.
    if kind is UNIQUE_ID and vendor == "mysql":
        return Cast(kind.column, CharField())  # MariaDB sorts some UUIDs by their last segment.
    return F(kind.column)

"""The most favourited items, for lists that would otherwise be short."""

from collections.abc import Iterable
from typing import Any

from django.db import connections
from django.db.models import Exists, F, Model, OuterRef, QuerySet
from django.db.models.functions import Collate

from django_jaccard_rec.keys import TEXT, Key, KeyIn, key_kind, type_id
from django_jaccard_rec.models import PopularItem
from django_jaccard_rec.reading.entries import Ranking, Source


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
    by_key: Any = F(kind.column)
    if kind is TEXT and connections[rows.db].vendor == "postgresql":
        by_key = Collate(by_key, "C")  # Its default order depends on the server's locale.
    keys = rows.order_by("-fans", by_key).values_list(kind.column, flat=True)[:count]
    return dict.fromkeys(keys, (Source.POPULAR, 0.0))

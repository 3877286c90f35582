"""Reading the rows of a site's QuerySet that have given keys."""

from collections.abc import Iterable, Sequence
from typing import Any

from django.db.models import F, QuerySet

from django_jaccard_rec.db import internals
from django_jaccard_rec.db.keys import Key, KeyIn


def load(items: QuerySet[Any], keys: Iterable[Key], limit: int | None = None) -> dict[Key, Any]:
    """Those of `items` that have one of the keys. Any after the first `limit` may be left out."""
    keys = tuple(keys)
    if not keys:
        return {}
    if limit is not None and limit >= len(keys):
        limit = None
    if internals.is_plain(items):
        return {item.pk: item for item in internals.plain_objects(items, keys, limit)}
    items = _with_keys(items, keys)
    if limit is not None:
        items = internals.first_by_position(items, keys, limit)
    return {item.pk: item for item in items}


def values_by_key(
    items: QuerySet[Any], keys: Iterable[Key], columns: Sequence[Any] = ()
) -> dict[Key, tuple[Any, ...]]:
    """The values of some columns, for those of `items` that have one of the keys."""
    keys = tuple(keys)
    if not keys:
        return {}
    rows: Iterable[Any]
    if (fields := _plain_fields(items, columns)) is not None:
        rows = internals.plain_rows(items, (items.model._meta.pk, *fields), keys, None)
    else:
        rows = _with_keys(items, keys).prefetch_related(None).values_list("pk", *columns)
    return {row[0]: tuple(row[1:]) for row in rows}


def load_with_values(
    items: QuerySet[Any], keys: Iterable[Key], columns: Sequence[Any]
) -> dict[Key, tuple[Any, list[Any]]]:
    """What `load` gives, each with the values of some columns."""
    if (fields := _plain_fields(items, columns)) is not None:
        loaded = load(items, keys).items()
        return {key: (item, [vars(item)[f.attname] for f in fields]) for key, item in loaded}
    named = {f"_rec_value_{place}": column for place, column in enumerate(columns)}
    loaded = load(items.annotate(**named) if named else items, keys).items()
    return {key: (item, [vars(item).pop(name) for name in named]) for key, item in loaded}


def _plain_fields(items: QuerySet[Any], columns: Sequence[Any]) -> list[Any] | None:
    """The fields that the columns name, if all are in the one table of a plain QuerySet."""
    if not internals.is_plain(items):
        return None
    own = {field.name: field for field in items.model._meta.concrete_fields} if columns else {}
    fields = [
        own.get(getattr(column, "name", "")) if type(column) is F else None for column in columns
    ]
    return None if None in fields else fields


def _with_keys(items: QuerySet[Any], keys: Sequence[Key]) -> QuerySet[Any]:
    items = items.filter(KeyIn("pk", keys))
    internals.search_by_last_condition(items)
    return internals.unordered(items)

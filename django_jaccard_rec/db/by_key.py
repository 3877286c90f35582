"""Reading the rows of a site's QuerySet that have given keys."""

from collections.abc import Iterable, Sequence
from typing import Any

from django.db.models import QuerySet

from django_jaccard_rec.db import internals
from django_jaccard_rec.db.keys import Key, KeyIn
from django_jaccard_rec.db.ordering import Position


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
    if limit is not None and not (items.query.distinct or items.query.group_by):
        position = Position(keys)
        # After reverse(), every order is turned round.
        items = items.order_by(position if items.query.standard_ordering else position.desc())
        items = items[:limit]
    return {item.pk: item for item in items}


def values_by_key(
    items: QuerySet[Any], keys: Iterable[Key], columns: Sequence[Any] = ()
) -> dict[Key, tuple[Any, ...]]:
    """The values of some columns, for those of `items` that have one of the keys."""
    keys = tuple(keys)
    if not keys:
        return {}
    if not columns and internals.is_plain(items):
        return dict.fromkeys(internals.plain_keys(items, keys), ())
    rows = _with_keys(items, keys).prefetch_related(None).values_list("pk", *columns)
    return {row[0]: row[1:] for row in rows}


def _with_keys(items: QuerySet[Any], keys: Sequence[Key]) -> QuerySet[Any]:
    items = items.filter(KeyIn("pk", keys))
    internals.search_by_last_condition(items)
    return items.order_by() if items.ordered and not items.query.distinct_fields else items

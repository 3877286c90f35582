"""Reading many rows as a few texts that the database has joined."""

import json
from collections.abc import Iterable
from typing import Any

from django.db import connections
from django.db.models import Aggregate, IntegerField, QuerySet, TextField

from django_jaccard_rec.db.keys import Key

# Not MySQL's, which cuts its result off at a length that the server sets.
JOINS = {
    "postgresql": "STRING_AGG(%(expressions)s::text, ',')",
    "sqlite": "GROUP_CONCAT(%(expressions)s)",
}


def by_key(pairs: Iterable[tuple[Key, Any]]) -> dict[Key, list[Any]]:
    groups: dict[Key, list[Any]] = {}
    for key, value in pairs:
        groups.setdefault(key, []).append(value)
    return groups


def keys_in(rows: QuerySet[Any]) -> Iterable[Key]:
    """The rows' primary keys. Plain integers come as one text, which is twice as quick."""
    template, field = JOINS.get(connections[rows.db].vendor), rows.model._meta.pk
    if template is None or not isinstance(field, IntegerField) or hasattr(field, "from_db_value"):
        return rows.values_list("pk", flat=True)
    joined = Aggregate("pk", template=template, output_field=TextField())
    # Without values(), a distinct QuerySet would compare every column.
    text = rows.values("pk").aggregate(rec_joined=joined)["rec_joined"]
    keys: list[Key] = json.loads(f"[{text or ''}]")
    return keys


def integers_by_key(rows: QuerySet[Any], key: str, value: str) -> dict[Key, list[int]]:
    """Grouped by the database where it can, since a row costs far more to fetch than a number."""
    template = JOINS.get(connections[rows.db].vendor)
    if template is None:
        return by_key(rows.values_list(key, value))
    joined = Aggregate(value, template=template, output_field=TextField())
    texts = dict(rows.values_list(key).annotate(rec_joined=joined))
    lists = json.loads(f"[[{'],['.join(texts.values())}]]") if texts else []
    return dict(zip(texts, lists, strict=True))

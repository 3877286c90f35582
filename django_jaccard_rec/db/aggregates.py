"""Reading many (key, value) rows as one list of values per key."""

import json
from collections.abc import Iterable
from typing import Any

from django.db import connections
from django.db.models import Aggregate, QuerySet, TextField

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


def integers_by_key(rows: QuerySet[Any], key: str, value: str) -> dict[Key, list[int]]:
    """Grouped by the database where it can, since a row costs far more to fetch than a number."""
    template = JOINS.get(connections[rows.db].vendor)
    if template is None:
        return by_key(rows.values_list(key, value))
    joined = Aggregate(value, template=template, output_field=TextField())
    texts = dict(rows.values_list(key).annotate(rec_joined=joined))
    lists = json.loads(f"[[{'],['.join(texts.values())}]]") if texts else []
    return dict(zip(texts, lists, strict=True))

"""Entries of a list, and turning them into the model instances that a reader gets."""

import copy
from collections.abc import Iterable, Mapping, Sequence
from enum import StrEnum
from typing import Any

from django.db.models import Expression, IntegerField, QuerySet
from django.db.models.sql.where import WhereNode

from django_jaccard_rec.db.keys import Key, KeyIn


class Source(StrEnum):
    """Why an item is in a list: its `rec_source`."""

    SIMILAR = "similar"
    RECOMMENDED = "recommended"
    LIKE_FAVOURITES = "like_favourites"
    PINNED = "pinned"
    POPULAR = "popular"


# Keys, best first, each with its source and score. A score of 0 means that it has none.
Ranking = dict[Key, tuple[Source, float]]


def first_of(items: QuerySet[Any], ranking: Ranking, count: int) -> list[Any]:
    """The best `count` entries that are among `items`, in one query."""
    return take(load(items, ranking, count), ranking, count)


def load(items: QuerySet[Any], keys: Iterable[Key], limit: int | None = None) -> dict[Key, Any]:
    """Those of `items` that have one of the keys. Any after the first `limit` may be left out."""
    keys = tuple(keys)
    if not keys:
        return {}
    items = items.filter(KeyIn("pk", keys))
    # filter() made a copy, which is changed in place to save making two more.
    query = items.query
    *conditions, by_key = query.where.children
    query.where.children = [_Unindexed(conditions), by_key]
    if not query.distinct_fields:
        query.clear_ordering(force=True)
    if limit is not None and limit < len(keys) and not (query.distinct or query.group_by):
        query.add_ordering(_Position(keys))
        query.standard_ordering = True  # Undoes reverse().
        query.set_limits(high=limit)
    return {item.pk: item for item in items}


def take(loaded: Mapping[Key, Any], ranking: Ranking, count: int) -> list[Any]:
    """The best `count` entries that were loaded, each with its `rec_` attributes."""
    taken: list[Any] = []
    for key, (source, score) in ranking.items():
        if len(taken) == count:
            break
        if key in loaded:
            taken.append(mark(loaded[key], source, score))
    return taken


def mark(item: Any, source: Source, score: float) -> Any:
    if "rec_source" in item.__dict__:
        item = copy.copy(item)  # It stands in another list, with another score.
    item.rec_source = source.value
    item.rec_score = score
    item.rec_distance = 1 - score if source is Source.SIMILAR else None
    return item


class _Unindexed(WhereNode):
    """Conditions that SQLite must not choose an index by.

    Until `ANALYZE` has run, it would rather walk a whole index on, say, a status than look up
    twenty keys.
    """

    def as_sqlite(self, compiler: Any, connection: Any) -> tuple[str, Any]:
        sql, params = self.as_sql(compiler, connection)
        return f"+({sql})", params


class _Position(Expression):
    """Rises with the place of the row's primary key among `keys`."""

    output_field = IntegerField()

    def __init__(self, keys: Sequence[Key]) -> None:
        self.keys = keys

    def as_sql(self, compiler: Any, connection: Any) -> tuple[str, tuple[Any, ...]]:
        query = compiler.query
        pk = query.get_meta().pk
        column, _ = compiler.compile(pk.get_col(query.get_initial_alias()))
        keys = self.keys
        if not isinstance(keys[0], int):
            keys = [pk.get_db_prep_value(key, connection) for key in keys]
        if connection.vendor == "mysql":
            return f"FIELD({column}, {', '.join(['%s'] * len(keys))})", tuple(keys)
        # Keys are searched for in one string; as hex, text cannot contain the separator.
        if isinstance(keys[0], str):
            keys = [key.encode().hex() for key in keys]
            as_hex = {
                "sqlite": "lower(hex({}))",
                "postgresql": "encode(convert_to({}, 'UTF8'), 'hex')",
            }
            column = as_hex[connection.vendor].format(column)
        find = "instr" if connection.vendor == "sqlite" else "strpos"
        return f"{find}(%s, ',' || {column} || ',')", (f",{','.join(map(str, keys))},",)

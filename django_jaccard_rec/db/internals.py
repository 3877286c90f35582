"""Short cuts through Django's private query classes, taken only on releases that were checked.

Compiling a QuerySet takes half the time of reading a list. On any other release of Django,
callers go through its public API, which gives the same results more slowly.
"""

from collections.abc import Iterable, Iterator, Sequence
from functools import cache
from typing import Any

import django
from django.core.exceptions import EmptyResultSet, FullResultSet
from django.db import connections
from django.db.models import QuerySet
from django.db.models.lookups import Exact
from django.db.models.sql import Query

from django_jaccard_rec.db.keys import Key, KeyIn
from django_jaccard_rec.db.look_ups import fetch
from django_jaccard_rec.db.ordering import Position, position_sql

IS_CHECKED = django.VERSION < (6, 2)

_LOADING_OPTIONS = (
    "_iterable_class",
    "_prefetch_related_lookups",
    "_known_related_objects",
    "_fetch_mode",
)


def is_plain(items: Any) -> bool:
    """Whether a QuerySet only filters one table, and loads whole objects in the usual way."""
    if not IS_CHECKED or (usual := _usual_options(items.__class__, items.model)) is None:
        return False
    query = items.query
    return (
        [getattr(items, name) for name in _LOADING_OPTIONS] == usual
        and type(query) is Query
        and not (query.annotations or query.extra or query.extra_tables or query.distinct)
        and not (query.select_related or query.select_for_update or query.deferred_loading[0])
        and not (query.is_sliced or query.combinator or query.where.contains_over_clause)
        and sum(map(bool, query.alias_refcount.values())) <= 1
    )


def plain_objects(items: Any, keys: Sequence[Key], limit: int | None) -> list[Any]:
    """The first `limit` objects of a plain QuerySet that have one of the keys."""
    fields, using = items.model._meta.concrete_fields, items.db
    names = [field.attname for field in fields]
    return [
        items.model.from_db(using, names, row) for row in plain_rows(items, fields, keys, limit)
    ]


def plain_rows(
    items: Any, fields: tuple[Any, ...], keys: Sequence[Key], limit: int | None
) -> Iterable[Any]:
    """The values of some fields, for what `plain_objects` gives."""
    compiler = items.query.get_compiler(items.db)
    columns, converters = _columns(compiler, fields)
    rows = _rows(compiler, columns, keys, limit)
    return compiler.apply_converters(rows, converters) if converters else rows


def search_by_last_condition(items: Any) -> None:
    """Keep SQLite from choosing an index by the earlier filters of a QuerySet just made."""
    if IS_CHECKED and connections[items.db].vendor == "sqlite":
        where = items.query.where
        *earlier, last = where.children
        where.children = [_unindexed_class(where.__class__)(earlier), last]


def first_by_position(items: QuerySet[Any], keys: Sequence[Key], limit: int) -> QuerySet[Any]:
    """The first `limit` in the order of `keys`, or all where an order could change the rows."""
    query = items.query
    is_grouped = getattr(query, "distinct", True) or getattr(query, "group_by", True)
    if is_grouped or not hasattr(query, "standard_ordering"):
        return items
    position = Position(keys)
    # After reverse(), every order is turned round.
    return items.order_by(position if query.standard_ordering else position.desc())[:limit]


def unordered(items: QuerySet[Any]) -> QuerySet[Any]:
    """Without its order, unless that may decide which rows it has."""
    is_needless = items.ordered and not getattr(items.query, "distinct_fields", True)
    return items.order_by() if is_needless else items


def fixed_fields(items: Any) -> Iterator[Any]:
    """Some of the model's own fields that a QuerySet's filters hold to one value."""
    nodes: list[Any] = [getattr(items.query, "where", None)]
    for node in nodes:
        if getattr(node, "connector", None) == "AND" and not getattr(node, "negated", True):
            nodes += getattr(node, "children", ())
        elif isinstance(node, Exact) and not hasattr(node.rhs, "resolve_expression"):
            field = getattr(node.lhs, "target", None)
            # A join back to the same table has another alias.
            if field and getattr(node.lhs, "alias", None) == field.model._meta.db_table:
                yield field


@cache
def _usual_options(queryset_class: type, model: Any) -> list[Any] | None:
    """`None` for a model with parent tables, or a QuerySet class that overrides Django's."""
    own = [base for base in queryset_class.__mro__ if base not in QuerySet.__mro__]
    names = {name for base in own for name, value in vars(base).items() if callable(value)}
    if names & vars(QuerySet).keys() or model._meta.concrete_model._meta.parents:
        return None
    return [getattr(QuerySet(model), name) for name in _LOADING_OPTIONS]


def _columns(compiler: Any, fields: tuple[Any, ...]) -> tuple[str, Any]:
    """The select list and the converters of some fields, kept with the connection."""
    known: dict[Any, tuple[str, Any]] = vars(compiler.connection).setdefault("_jaccard_rec", {})
    if (found := known.get(fields)) is None:
        columns = [field.cached_col for field in fields]
        sql = [each.select_format(compiler, *compiler.compile(each))[0] for each in columns]
        found = known[fields] = ", ".join(sql), compiler.get_converters(columns)
    return found


def _rows(compiler: Any, columns: str, keys: Sequence[Key], limit: int | None) -> list[Any]:
    connection, meta = compiler.connection, compiler.query.get_meta()
    table = connection.ops.quote_name(meta.db_table)
    column = f"{table}.{connection.ops.quote_name(meta.pk.column)}"
    by_key, params = _KeysIn(meta.pk.cached_col, keys).as_sql(compiler, connection)
    sql = f"SELECT {columns} FROM {table} WHERE {by_key}"
    try:
        condition, values = compiler.compile(compiler.query.where)
        sql, params = f"{sql} AND {_unindexed(connection, condition)}", (*params, *values)
    except FullResultSet:
        pass
    except EmptyResultSet:
        return []
    if limit is not None:
        position, values = position_sql(connection, meta.pk, column, keys)
        sql, params = f"{sql} ORDER BY {position} LIMIT {limit:d}", (*params, *values)
    return fetch(connection, sql, params)


class _KeysIn(KeyIn):
    """`KeyIn` of a column that needs no resolving."""

    def __init__(self, column: Any, keys: Sequence[Key]) -> None:
        self.lhs, self.rhs = column, keys

    def process_lhs(self, compiler: Any, connection: Any, lhs: Any = None) -> Any:
        return compiler.compile(self.lhs)


def _unindexed(connection: Any, condition: str) -> str:
    # Until ANALYZE has run, SQLite would rather walk a whole index on, say, a status than look
    # up twenty keys.
    return f"+({condition})" if connection.vendor == "sqlite" else f"({condition})"


@cache
def _unindexed_class(where_node: Any) -> Any:
    class Unindexed(where_node):  # type: ignore[misc]
        def as_sqlite(self, compiler: Any, connection: Any) -> tuple[str, Any]:
            sql, params = self.as_sql(compiler, connection)
            return _unindexed(connection, sql), params

    return Unindexed

"""Comparing a link's key with an item's, so that an index can be used from either side.

On MySQL the two columns may differ in collation, and on MariaDB one may hold UUIDs as text.
Compared as they are, they raise an error or read a whole table for each row of the other.
"""

from typing import Any

from django.db import connections
from django.db.models import Exists, F, Field, Func, OuterRef, QuerySet, lookups
from django.db.models.expressions import Col

type _Column = tuple[str, str | None, str | None]  # Type, character set and collation.
_columns: dict[tuple[str, str, str], _Column | None] = {}


def exact_collation(connection: Any) -> str | None:
    """What makes text compare character by character, where the default does not."""
    if connection.vendor != "mysql":
        return None
    return "utf8mb4_nopad_bin" if connection.mysql_is_mariadb else "utf8mb4_0900_bin"


def _described(expression: Any, connection: Any) -> _Column | None:
    """How the column really is stored: a table's collation is in no model."""
    if not isinstance(expression, Col):
        return None
    field: Any = expression.target
    key = connection.alias, field.model._meta.db_table, field.column
    if not _columns.get(key):
        with connection.cursor() as cursor, connection.wrap_database_errors:
            cursor.cursor.execute(
                "SELECT data_type, character_set_name, collation_name"
                " FROM information_schema.columns"
                " WHERE table_schema = DATABASE() AND table_name = %s AND column_name = %s",
                key[1:],
            )
            _columns[key] = cursor.fetchone()
    return _columns[key]


def _converted(sql: str, own: _Column, wanted: _Column) -> str:
    if wanted[0] == "uuid":
        return f"CAST({sql} AS uuid)"
    if own[0] == "uuid":
        sql = f"REPLACE({sql}, '-', '')"
    return f"CONVERT({sql} USING {wanted[1]}) COLLATE {wanted[2]}"


def _differing(one: Any, other: Any, connection: Any) -> tuple[_Column, _Column] | None:
    if not (isinstance(other, Col) and (first := _described(one, connection))):
        return None
    second = _described(other, connection)
    if second and first[2] != second[2] and all(c[2] or c[0] == "uuid" for c in (first, second)):
        return first, second
    return None


class SameKey(lookups.Exact):
    """`filter(SameKey(one, other))`, for two expressions that name key columns."""

    def as_mysql(self, compiler: Any, connection: Any) -> Any:
        if not (columns := _differing(self.lhs, self.rhs, connection)):
            return self.as_sql(compiler, connection)
        (left, _), (right, _) = compiler.compile(self.lhs), compiler.compile(self.rhs)
        to_left, to_right = _converted(right, *columns[::-1]), _converted(left, *columns)
        return f"({left} = {to_left} AND {right} = {to_right})", ()


class _KeyAmong(lookups.In):
    def process_lhs(self, compiler: Any, connection: Any, lhs: Any = None) -> Any:
        sql, params = super().process_lhs(compiler, connection, lhs)
        if connection.vendor == "mysql":
            selected = getattr(self.rhs, "select", None) or [None]
            if columns := _differing(self.lhs, selected[0], connection):
                sql = _converted(sql, *columns)
        return sql, params


def keys_without_item(rows: QuerySet[Any], column: str, items: QuerySet[Any]) -> QuerySet[Any]:
    """The distinct keys in `column` that none of `items`, in the same database, has."""
    keys = rows.values_list(column, flat=True)
    if connections[rows.db].vendor == "sqlite":
        # It has no anti-join, and would look the item up again for every row.
        return keys.difference(items.values("pk")).order_by(column)
    return keys.filter(~Exists(items.filter(SameKey(F("pk"), OuterRef(column))))).distinct()


def joinable(field: "Field[Any, Any]") -> Any:
    """Makes `field=F(...)` and `field__in=subquery` safe for any model's key."""
    field.register_lookup(SameKey)
    field.register_lookup(_KeyAmong)
    return field


class NotSought(Func):
    """A column that SQLite tests in each row that it has found, and does not find rows by."""

    template = "%(expressions)s"

    def as_sqlite(self, compiler: Any, connection: Any, **options: Any) -> Any:
        return self.as_sql(compiler, connection, template="+%(expressions)s")

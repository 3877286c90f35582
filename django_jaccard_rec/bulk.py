"""Inserts that skip model instances, for when there are many rows or one query must do."""

from collections.abc import Sequence
from itertools import chain
from typing import Any

from django.db import connections
from django.db.models import Model
from django.db.models.constants import OnConflict

_ROWS_PER_STATEMENT = 2000


def insert_rows(
    model: type[Model],
    names: Sequence[str],
    rows: Sequence[Sequence[Any]],
    *,
    using: str,
    ignore_conflicts: bool = False,
) -> None:
    """Insert rows whose values are already as the database takes them."""
    connection = connections[using]
    ops: Any = connection.ops
    fields: list[Any] = [model._meta.get_field(name) for name in names]
    on_conflict = OnConflict.IGNORE if ignore_conflicts else None
    columns = ", ".join(ops.quote_name(field.column) for field in fields)
    table = f"{ops.quote_name(model._meta.db_table)} ({columns})"
    insert = f"{ops.insert_statement(on_conflict=on_conflict)} {table}"
    suffix = ops.on_conflict_suffix_sql(fields, on_conflict, None, None)
    placeholders = f"({', '.join(['%s'] * len(fields))})"
    with connection.cursor() as cursor:
        if connection.vendor != "postgresql":
            cursor.executemany(f"{insert} VALUES {placeholders} {suffix}", rows)
        elif len(rows) > 100 and not ignore_conflicts and hasattr(cursor.cursor, "copy"):
            types = [field.db_type(connection).partition("(")[0] for field in fields]
            statement = f"COPY {table} FROM STDIN (FORMAT BINARY)"
            with connection.wrap_database_errors, cursor.cursor.copy(statement) as copy:
                copy.set_types(types)
                for row in rows:
                    copy.write_row(row)
        else:
            for start in range(0, len(rows), _ROWS_PER_STATEMENT):
                batch = rows[start : start + _ROWS_PER_STATEMENT]
                values = ", ".join([placeholders] * len(batch))
                cursor.execute(f"{insert} VALUES {values} {suffix}", list(chain(*batch)))

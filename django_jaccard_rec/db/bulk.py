"""Inserts that skip model instances, for when there are many rows or one query must do."""

from collections.abc import Sequence
from itertools import batched, groupby
from typing import Any

from django.db import connections
from django.db.models import Model

_FEWEST_ROWS_TO_COPY = 100
_FEWEST_ROWS_TO_JOIN = 1000  # Joining can take a second query, which a request is spared.
_SQLITE_VALUES = 999  # As many as any build takes in one statement.


def insert_rows(
    model: type[Model],
    names: Sequence[str],
    rows: Sequence[Sequence[Any]],
    *,
    using: str,
    ignore_conflicts: bool = False,
    share_locks: bool = False,
) -> None:
    """Insert rows, in order, whose values are already as the database takes them.

    MySQL locks a conflicting row until the commit. `share_locks` lets others refer to that row
    meanwhile, but also hides cut-off text and broken foreign keys: check those first.
    """
    if not rows:
        return
    connection = connections[using]
    quote = connection.ops.quote_name
    fields: list[Any] = [model._meta.get_field(name) for name in names]
    columns = [quote(field.column) for field in fields]
    table = f"{quote(model._meta.db_table)} ({', '.join(columns)})"
    verb, suffix = "INSERT", "ON CONFLICT DO NOTHING" if ignore_conflicts else ""
    if ignore_conflicts and connection.vendor == "mysql":
        if share_locks:
            verb, suffix = "INSERT IGNORE", ""
        else:
            # Shared locks would deadlock when two transactions add a row that was just deleted.
            suffix = f"ON DUPLICATE KEY UPDATE {columns[0]} = {columns[0]}"
    with connection.cursor() as cursor:
        if connection.vendor != "postgresql":
            line = f"({', '.join(['%s'] * len(fields))})"
            # SQLite's driver takes the GIL back after each statement. MySQL's joins rows by itself.
            joins = connection.vendor == "sqlite" and len(rows) > _FEWEST_ROWS_TO_JOIN
            size = _SQLITE_VALUES // len(fields) if joins else 1
            for count, batches in groupby(batched(rows, size), len):
                statement = f"{verb} INTO {table} VALUES {', '.join([line] * count)} {suffix}"
                cursor.executemany(statement, [[*row for row in batch] for batch in batches])
            return
        types = [field.db_type(connection).partition("(")[0] for field in fields]
        # A binary COPY cannot skip conflicts, or take the naive times that USE_TZ = False gives.
        can_copy = not suffix and "timestamp with time zone" not in types
        if can_copy and len(rows) > _FEWEST_ROWS_TO_COPY and hasattr(cursor.cursor, "copy"):
            statement = f"COPY {table} FROM STDIN (FORMAT BINARY)"
            with connection.wrap_database_errors, cursor.cursor.copy(statement) as copy:
                copy.set_types(types)
                for row in rows:
                    copy.write_row(row)
        else:
            arrays = ", ".join(f"%s::{name}[]" for name in types)
            statement = f"INSERT INTO {table} SELECT * FROM unnest({arrays}) {suffix}"
            cursor.execute(statement, [list(column) for column in zip(*rows, strict=True)])

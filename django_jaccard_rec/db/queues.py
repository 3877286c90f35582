"""Deleting from a table that other transactions write to, without waiting for any of them."""

from collections.abc import Mapping, Sequence
from typing import Any

from django.db import connections
from django.db.models import Model, QuerySet


def delete_unlocked(
    model: type[Model], matches: Sequence[Mapping[str, Sequence[Any]]], using: str
) -> None:
    """Delete the rows that no other transaction holds. Call it inside one.

    A row goes if, for any of `matches`, each of its columns has one of the values given.
    """
    connection = connections[using]
    quote = connection.ops.quote_name
    table = quote(model._meta.db_table)
    where = " OR ".join(
        " AND ".join(f"{quote(column)} IN ({_blanks(values)})" for column, values in match.items())
        for match in matches
    )
    params = [value for match in matches for values in match.values() for value in values]
    free = f"SELECT id FROM {table} WHERE {where} FOR UPDATE SKIP LOCKED"
    with connection.cursor() as cursor:
        if not connection.features.has_select_for_update_skip_locked:
            cursor.execute(f"DELETE FROM {table} WHERE {where}", params)
        elif connection.vendor == "postgresql":
            cursor.execute(f"DELETE FROM {table} WHERE id = ANY(ARRAY({free}))", params)
        else:
            cursor.execute(free, params)
            if ids := [pk for (pk,) in cursor.fetchall()]:
                # For IN, MySQL would scan a small table and wait at others' rows.
                cursor.execute(
                    f"DELETE {table} FROM JSON_TABLE(%s, '$[*]' COLUMNS (id BIGINT PATH '$')) ids"
                    f" STRAIGHT_JOIN {table} FORCE INDEX (PRIMARY) ON {table}.id = ids.id",
                    [str(ids)],
                )


def delete_unless_held(rows: QuerySet[Any]) -> None:
    """For rows that runs replace. Waiting for a run that waits for us would be a deadlock."""
    connection = connections[rows.db]
    if connection.vendor == "postgresql" and connection.in_atomic_block:
        free = rows.select_for_update(skip_locked=True).values("pk")
        rows = rows.filter(pk__in=free)
    rows.delete()


def can_delete_freely(using: str) -> bool:
    """Whether `delete_unlocked` can never make a transaction wait or fail.

    Above READ COMMITTED it would lock gaps on MySQL, and fail to serialise on PostgreSQL.
    """
    connection: Any = connections[using]
    if connection.vendor == "sqlite":
        return True
    connection.ensure_connection()
    level = getattr(connection.isolation_level, "name", connection.isolation_level)
    relaxed = str(level).lower().endswith("committed")
    return relaxed and bool(connection.features.has_select_for_update_skip_locked)


def _blanks(values: Sequence[Any]) -> str:
    return ", ".join(["%s"] * len(values))

"""Pieces of hand-written SQL that look rows up by many text values."""

import json
from collections.abc import Sequence
from typing import Any

type Statement = tuple[str, list[Any]]


def among(connection: Any, column: str, values: Sequence[Any]) -> Statement:
    """The condition that `column` has one of any number of values, in the database's form."""
    if connection.vendor == "sqlite" and len(values) > 1:
        return f"{column} IN (SELECT value FROM json_each(%s))", [json.dumps(values)]
    return f"{column} IN ({', '.join(['%s'] * len(values))})", [*values]


def one_row_each(
    connection: Any, select: Statement, column: str, texts: Sequence[str]
) -> Statement:
    """A `select` whose conditions and a value of `column` make a unique key, for many values."""
    sql, params = select
    if connection.vendor == "postgresql" and len(texts) > 1:
        # With IN it reads all rows that meet the other conditions until they are analysed. The
        # LIMIT keeps it from turning these look-ups back into such a join.
        each = f"LATERAL ({sql} AND {column} = wanted LIMIT 1) AS found"
        return f"SELECT found.* FROM unnest(%s::text[]) AS wanted, {each}", [[*texts], *params]
    condition, values = among(connection, column, texts)
    return f"{sql} AND {condition}", [*params, *values]


def fetch(connection: Any, sql: str, params: Sequence[Any]) -> list[Any]:
    with connection.cursor() as cursor:
        cursor.execute(sql, params)
        return list(cursor.fetchall())

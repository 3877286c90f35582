"""Orders of keys that are the same on every database."""

from collections.abc import Sequence
from typing import Any

from django.db import connections
from django.db.models import CharField, Expression, F, IntegerField
from django.db.models.functions import Cast, Collate

from django_jaccard_rec.db.keys import TEXT, UNIQUE_ID, Key, KeyKind

_AS_HEX = {"sqlite": "lower(hex({}))", "postgresql": "encode(convert_to({}, 'UTF8'), 'hex')"}


def ascending(kind: KeyKind, using: str) -> F | Cast | Collate:
    """Orders the key column of one of this app's tables as Python orders keys."""
    vendor = connections[using].vendor
    if kind is TEXT and vendor == "postgresql":
        return Collate(kind.column, "C")  # Not by the server's locale.
    if kind is UNIQUE_ID and vendor == "mysql":
        return Cast(kind.column, CharField())  # MariaDB sorts some UUIDs by their last segment.
    return F(kind.column)


class Position(Expression):
    """Rises with the place of the row's primary key among `keys`."""

    output_field = IntegerField()
    __hash__ = object.__hash__  # Django's hashes every key, which takes longer than the query.

    def __init__(self, keys: Sequence[Key]) -> None:
        self.keys = keys

    def as_sql(self, compiler: Any, connection: Any) -> tuple[str, tuple[Any, ...]]:
        pk = compiler.query.get_meta().pk
        column, _ = compiler.compile(pk.get_col(compiler.query.get_initial_alias()))
        return position_sql(connection, pk, column, self.keys)


def position_sql(
    connection: Any, pk: Any, column: str, keys: Sequence[Key]
) -> tuple[str, tuple[Any, ...]]:
    if not isinstance(keys[0], int):
        keys = [pk.get_db_prep_value(key, connection) for key in keys]
    if connection.vendor == "mysql":
        return f"FIELD({column}, {', '.join(['%s'] * len(keys))})", tuple(keys)
    # Keys are searched for in one string; as hex, text cannot contain the separator.
    if isinstance(keys[0], str):
        keys = [key.encode().hex() for key in keys]
        column = _AS_HEX[connection.vendor].format(column)
    find = "instr" if connection.vendor == "sqlite" else "strpos"
    return f"{find}(%s, ',' || {column} || ',')", (f",{','.join(map(str, keys))},",)

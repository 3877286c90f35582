"""How an object of any model is referred to: a content type and a typed key."""

import json
import struct
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cache
from operator import attrgetter
from typing import Any
from uuid import UUID

from django.contrib.contenttypes.models import ContentType
from django.core.exceptions import ImproperlyConfigured
from django.db import models, router

Key = Any  # int, UUID or str, by the model's KeyKind

_MANY_KEYS = 10
_KEYS_WORTH_COUNTING = 10_000


@dataclass(frozen=True, kw_only=True)
class KeyKind:
    """One kind of primary key. `str(key)` is its text form and `parse` reverses that."""

    column: str
    source_column: str  # Of a pin, for the item in whose list it is.
    postgresql_type: str
    width: int | None  # Bytes per packed key, if fixed.
    rank: Callable[[Key], Any] | None = None  # Sorts as the keys do, where that is quicker.
    parse: Callable[[Any], Key]
    pack: Callable[[Sequence[Key]], bytes]
    unpack: Callable[[bytes], Sequence[Key]]


INTEGER = KeyKind(
    column="object_int",
    source_column="source_int",
    postgresql_type="bigint",
    width=8,
    parse=int,
    pack=lambda keys: struct.pack(f"<{len(keys)}q", *keys),
    unpack=lambda data: struct.unpack(f"<{len(data) // 8}q", data),
)
UNIQUE_ID = KeyKind(
    column="object_uuid",
    source_column="source_uuid",
    postgresql_type="uuid",
    width=16,
    rank=attrgetter("int"),
    parse=lambda value: value if isinstance(value, UUID) else UUID(value),
    pack=lambda keys: b"".join([key.bytes for key in keys]),
    unpack=lambda data: [UUID(bytes=data[at : at + 16]) for at in range(0, len(data), 16)],
)
TEXT = KeyKind(
    column="object_text",
    source_column="source_text",
    postgresql_type="text",
    width=None,
    parse=str,
    pack=lambda keys: json.dumps(keys).encode(),
    unpack=json.loads,
)
KINDS = (INTEGER, UNIQUE_ID, TEXT)


def _kind_of_field(field: "models.Field[Any, Any]") -> KeyKind | None:
    while isinstance(field, models.ForeignKey):
        field = field.target_field
    if isinstance(field, models.IntegerField):
        return INTEGER
    if isinstance(field, models.UUIDField):
        return UNIQUE_ID
    if isinstance(field, models.CharField | models.TextField):
        return TEXT
    return None


@cache
def key_kind(model: type[models.Model]) -> KeyKind:
    kind = _kind_of_field(model._meta.pk)
    if kind is None:
        raise ImproperlyConfigured(
            f"{model._meta.label} has a {type(model._meta.pk).__name__} as its primary key. "
            "Tags, favourites and recommendations need one integer, UUID or text key."
        )
    return kind


def key_of(obj: models.Model) -> Key:
    """The object's key in its proper type, even if it was assigned as a string."""
    if not isinstance(obj, models.Model):
        raise TypeError(f"Expected a model instance, got {obj!r}.")
    if obj.pk is None:
        raise ValueError(f"This {obj._meta.label} has no primary key. Save it first.")
    return key_kind(obj._meta.model).parse(obj.pk)


@cache
def root_model(model: type[models.Model]) -> type[models.Model]:
    """The model that owns the key, so that parent, child and proxy share their links."""
    pk = model._meta.pk
    while isinstance(pk, models.OneToOneField) and pk.remote_field.parent_link:
        pk = pk.target_field.model._meta.pk
    return pk.model


def type_id(model: type[models.Model]) -> int:
    """The content type of exactly this model: what lists and runs are filed under."""
    return ContentType.objects.get_for_model(model, for_concrete_model=False).pk


def link_type_id(model: type[models.Model]) -> int:
    """The content type that tags, favourites and dismissals are filed under."""
    return type_id(root_model(model))


def type_ids_in(rows: models.QuerySet[Any], column: str) -> Iterator[int]:
    """The distinct values of an indexed column, in one look-up each where DISTINCT would scan."""
    values, found = rows.order_by(column).values_list(column, flat=True), 0
    while found := values.filter(**{f"{column}__gt": found}).first() or 0:
        yield found


class KeyIn(models.Lookup):
    """`filter(KeyIn("pk", keys))`: like `__in`, with no limit on the number of keys."""

    prepare_rhs = False

    def __init__(self, name: str, keys: Iterable[Key]) -> None:
        super().__init__(models.F(name), tuple(keys))

    def _prepared(self, connection: Any) -> tuple[KeyKind, list[Any]]:
        field = self.lhs.output_field
        kind = _kind_of_field(field) or TEXT
        if kind is INTEGER:
            return kind, list(map(int, self.rhs))
        return kind, [field.get_db_prep_value(key, connection) for key in self.rhs]

    def as_sql(self, compiler: Any, connection: Any) -> tuple[str, tuple[Any, ...]]:
        column, params = self.process_lhs(compiler, connection)
        kind, keys = self._prepared(connection)
        if connection.vendor == "sqlite":
            sql = f"{column} IN (SELECT value FROM json_each(%s))"
            return sql, (*params, json.dumps(keys))
        if connection.vendor == "postgresql":
            sql = f"{column} = ANY(%s::{kind.postgresql_type}[])"
            if kind is TEXT or len(keys) < _MANY_KEYS:
                return sql, (*params, keys)
            if kind is UNIQUE_ID:
                keys = list(map(str, keys))  # They sort alike as text.
            # psycopg adapts a list element by element, many times slower than this literal.
            array = f"{{{json.dumps(keys)[1:-1]}}}"
            # The range keeps the planner from scanning the table for each batch of keys.
            sql = f"({sql} AND {column} BETWEEN %s AND %s)"
            return sql, (*params, array, *params, min(keys), max(keys))
        return f"{column} IN ({', '.join(['%s'] * len(keys)) or 'NULL'})", (*params, *keys)


def all_rows(model: type[models.Model]) -> models.QuerySet[Any]:
    """Every row, whatever a manager hides and however far a replica lags."""
    return models.QuerySet(model, using=router.db_for_write(model)).order_by()


def missing_keys(model: type[models.Model], keys: Collection[Key]) -> set[Key]:
    rows = all_rows(model).filter(KeyIn("pk", keys))
    # Mostly none is missing, and counting is quicker. But a collation may match other text.
    is_worth_counting = len(keys) > _KEYS_WORTH_COUNTING and key_kind(model) is not TEXT
    if is_worth_counting and rows.count() == len(keys):
        return set()
    return set(keys).difference(rows.values_list("pk", flat=True))

"""Which fields a run reads, and which of them a save alters."""

import re
from collections.abc import Collection
from contextlib import suppress
from datetime import date, time, timedelta
from decimal import Decimal
from functools import cache
from itertools import filterfalse
from types import NoneType
from typing import Any
from uuid import UUID

from django.db import connections, router, transaction
from django.db.models import Model, QuerySet

from django_jaccard_rec.db.paths import fields_along, is_same_object
from django_jaccard_rec.db.transactions import locked, prepare_to_write
from django_jaccard_rec.recommenders import Recommender
from django_jaccard_rec.recommenders.visibility import public_items

type Fields = frozenset[Any]

# Values of other types count as altered, since their == may mean anything.
_PLAIN = (NoneType, str, bytes, int, float, Decimal, date, time, timedelta, UUID, list, dict)
_UNKNOWN = sentinel("_UNKNOWN")


def stored_in(field: Any) -> Fields:
    """The columns that a save must alter for the field's value to change."""
    if getattr(field, "generated", False):
        return frozenset(field.model._meta.concrete_fields)
    return frozenset([field] if field.concrete and not field.many_to_many else [])


@cache
def item_fields(recommender: Recommender) -> Fields:
    """The item's own fields that its lists depend on: all of them, where that is not known."""
    model = recommender.model
    every = frozenset(model._meta.concrete_fields)
    # A fault in the declaration is for checks and runs to report. It must not fail a save.
    with suppress(Exception):
        paths = (fields_along(model, lookup) for lookup in recommender.lookups())
        firsts = (next(filterfalse(is_same_object, path), model._meta.pk) for path in paths)
        read: Fields = frozenset().union(*map(stored_in, firsts))
        if any(_may_read_anything(feature, recommender) for feature in recommender.features):
            return read | every
        return read | named_by_queryset(recommender, model)
    return every


def _may_read_anything(feature: Any, recommender: Recommender) -> bool:
    is_ours = type(feature).__module__.startswith("django_jaccard_rec.")
    return not is_ours and not feature.paths(recommender)


def named_by_queryset(recommender: Recommender, table: type[Model]) -> Fields:
    """The fields of a model that `get_queryset()` may filter on."""
    words = _words_behind_queryset(recommender)
    fields: Any = table._meta.concrete_fields
    return frozenset(
        field
        for field in fields
        if words.issuperset(_words(f"{field.model._meta.db_table} {field.column}"))
    )


def _words(sql: str) -> list[str]:
    return re.findall(r"\w+", sql.lower())


@cache
def _words_behind_queryset(recommender: Recommender) -> frozenset[str]:
    """Those in its SQL, and in any queries that it runs to build itself."""
    using, statements = router.db_for_write(recommender.model), []

    def note(execute: Any, sql: str, *arguments: Any) -> Any:
        statements.append(sql)
        return execute(sql, *arguments)

    with transaction.atomic(using=using):
        prepare_to_write(recommender.model, using)
        with connections[using].execute_wrapper(note):
            items = public_items(recommender).order_by().values("pk")
    return frozenset(_words(" ".join([*statements, str(items.query)])))


def written_by(model: type[Model], fields: Fields, update_fields: Any) -> list[str]:
    """The attributes, among `fields`, that a save of `model` writes."""
    return [
        field.attname
        for field in model._meta.concrete_fields
        if field in fields and not (field.primary_key or field.generated)
        if update_fields is None or field.name in update_fields or field.attname in update_fields
    ]


def stored_values(instance: Model, names: Collection[str], using: str) -> dict[str, Any]:
    """What the row holds before a save. Locked, so that the save overwrites exactly this."""
    model = instance._meta.model
    prepare_to_write(model, using)
    rows: QuerySet[Any] = QuerySet(model, using=using)
    row: Any = rows.filter(pk=instance.pk).order_by().values(*names)
    return next(iter(locked(row)), {})


def is_altered(instance: Model, name: str, before: dict[str, Any]) -> bool:
    old = before.get(name, _UNKNOWN)
    return not isinstance(old, _PLAIN) or bool(old != vars(instance).get(name, _UNKNOWN))

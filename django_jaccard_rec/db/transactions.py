"""Transactions and row locks, for writes that share the database with a site's own."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from django.contrib.contenttypes.models import ContentType
from django.core.exceptions import ObjectDoesNotExist, ValidationError
from django.db import connections, router, transaction
from django.db.models import Model, QuerySet

from django_jaccard_rec.db import internals
from django_jaccard_rec.db.keys import Key, root_model, type_id

# The first half of PostgreSQL's advisory locks, which keeps them apart from a site's own.
_LOCK_CLASS = int.from_bytes(b"jrec")


@contextmanager
def writing(model: type[Model]) -> Iterator[str]:
    """A transaction that may read before it writes. Gives the alias of its database.

    Refuse bad input before the first write: those errors leave the caller's transaction usable.
    """
    using, refusal = router.db_for_write(model), None
    with transaction.atomic(using=using, savepoint=False):
        prepare_to_write(model, using)
        try:
            yield using
        except (ObjectDoesNotExist, ValidationError) as error:
            refusal = error
    if refusal:
        raise refusal


@contextmanager
def taking_turns(model: type[Model]) -> Iterator[None]:
    """A transaction that waits for other writers where the site's isolation level would fail it."""
    using = router.db_for_write(model)
    connection = connections[using]
    outermost = connection.get_autocommit()
    with transaction.atomic(using=using):
        if outermost and connection.vendor == "postgresql":
            with connection.cursor() as cursor:
                cursor.execute("SET TRANSACTION ISOLATION LEVEL READ COMMITTED")
        prepare_to_write(model, using)
        yield


def prepare_to_write(model: type[Model], using: str) -> None:
    """Call before reading: SQLite waits for a writer only in a transaction that has not read."""
    connection = connections[using]
    if connection.vendor == "sqlite" and connection.in_atomic_block:
        with connection.cursor() as cursor:
            cursor.execute(f"DELETE FROM {connection.ops.quote_name(model._meta.db_table)} WHERE 0")


def locked(rows: QuerySet[Any]) -> QuerySet[Any]:
    """The rows, read with the lock that saving them would take, if a transaction is open."""
    connection = connections[rows.db]
    if not connection.in_atomic_block:
        return rows
    return rows.select_for_update(no_key=connection.features.has_select_for_no_key_update)


def lock_item(model: type[Model], key: Key, using: str, *, alone: bool = True) -> bool:
    """Whether the item exists. If so it cannot be deleted until the transaction ends.

    Writers to the item take turns, unless they need not be `alone` and the database allows it.
    """
    connection, root = connections[using], root_model(model)
    rows: QuerySet[Any] = QuerySet(root, using=using)
    item = rows.filter(pk=key).order_by().values_list("pk", flat=True)
    # On MySQL, adding back a deleted link locks its neighbours in the index: the item's others.
    if alone or connection.vendor != "postgresql" or not internals.IS_CHECKED:
        return key in list(locked(item))
    sql, params = item.query.get_compiler(using).as_sql()
    with connection.cursor() as cursor:
        # An unmanaged model may be a view, which cannot be locked.
        cursor.execute(f"{sql} FOR KEY SHARE" if root._meta.managed else sql, params)
        return cursor.fetchone() is not None


def lock_table(model: type[Model], using: str, *, alone: bool) -> None:
    """Until the transaction ends, exclude others who call this if either wants to be `alone`.

    It holds up nobody else, readers included. SQLite has one writer at a time anyway.
    """
    connection = connections[using]
    if connection.vendor == "postgresql":
        function = "pg_advisory_xact_lock" if alone else "pg_advisory_xact_lock_shared"
        sql = f"SELECT {function}({_LOCK_CLASS}, %s::regclass::oid::int)"
        argument: Any = model._meta.db_table
    elif connection.vendor == "mysql":
        # MySQL's named locks cannot be shared, so the model's content type stands in.
        mode = "FOR UPDATE" if alone else "LOCK IN SHARE MODE"
        sql = f"SELECT 1 FROM {ContentType._meta.db_table} WHERE id = %s {mode}"
        argument = type_id(model)
    else:
        return
    with connection.cursor() as cursor:
        cursor.execute(sql, [argument])


def ids_past_snapshot(
    model: type[Model], column: str, values: list[str], using: str
) -> dict[str, int]:
    """Rows that an insert met but a query misses, as under MySQL's REPEATABLE READ."""
    ids: dict[str, int] = {}
    if connections[using].vendor == "mysql":
        sql = f"SELECT {column}, id FROM {model._meta.db_table} WHERE {column} = %s"
        with connections[using].cursor() as cursor:
            for value in values:
                cursor.execute(f"{sql} LOCK IN SHARE MODE", [value])
                ids.update(cursor.fetchall())
    return ids


@contextmanager
def inserting_in_turn(model: type[Model], using: str) -> Iterator[None]:
    """On MySQL, two statements that add back one just-deleted row at once would deadlock.

    The turn is not waited for long, since its holder may itself be waiting for our commit.
    """
    if connections[using].vendor != "mysql":
        yield
        return
    name = f"CONCAT('{model._meta.db_table}:', CRC32(DATABASE()))"
    with connections[using].cursor() as cursor:
        cursor.execute(f"DO GET_LOCK({name}, 1)")
        try:
            yield
        finally:
            cursor.execute(f"DO RELEASE_LOCK({name})")

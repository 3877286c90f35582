"""Locks that die with their process, so that none is ever left stale."""

import hashlib
import os
import sqlite3
import tempfile
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from pathlib import Path
from typing import Any

from django.apps import apps
from django.db import Error, connections, router

# SQLite keeps no queue of writers, so on a busy site a run must wait longer than a request would.
_SQLITE_WAIT_MS = 120_000


@contextmanager
def try_lock(name: str) -> Iterator[bool]:
    """Hold the lock for the block if it is free, and say whether it was."""
    runs = apps.get_model("jaccard_rec", "Run")
    alias = router.db_for_write(runs)
    if connections[alias].vendor == "sqlite":
        with _lock_file(alias, name) as taken:
            yield taken
        return
    with closing(connections.create_connection(alias)) as connection:
        take = _lock_on_postgresql if connection.vendor == "postgresql" else _lock_on_mysql
        with take(connection, runs._meta.db_table, name) as taken:
            yield taken


def is_held(name: str) -> bool:
    with try_lock(name) as taken:
        return not taken


def has_one_writer(using: str) -> bool:
    """Whether every write holds up all others."""
    return connections[using].vendor == "sqlite"


@contextmanager
def waiting_for_writers(using: str) -> Iterator[None]:
    connection = connections[using]
    if not has_one_writer(using):
        yield
        return
    connection.ensure_connection()
    [[usual]] = connection.connection.execute("PRAGMA busy_timeout")
    connection.connection.execute(f"PRAGMA busy_timeout = {max(usual, _SQLITE_WAIT_MS)}")
    try:
        yield
    finally:
        if connection.connection:
            connection.connection.execute(f"PRAGMA busy_timeout = {usual}")


@contextmanager
def _lock_file(alias: str, name: str) -> Iterator[bool]:
    database = connections[alias]
    database.ensure_connection()
    # SQLite knows the real path, whether NAME is relative, a link or a URI. In memory it is blank.
    path = database.connection.execute("PRAGMA database_list").fetchall()[0][2]
    folder = Path(f"{path or Path(tempfile.gettempdir(), f'jaccard-rec-{os.getpid()}')}-locks")
    folder.mkdir(exist_ok=True)
    # An empty database of its own gives a file lock on every operating system.
    with closing(sqlite3.connect(folder / name, timeout=0, isolation_level=None)) as file:
        try:
            file.executescript("PRAGMA journal_mode = OFF; BEGIN EXCLUSIVE")
            taken = True
        except sqlite3.OperationalError as error:
            if error.sqlite_errorcode != sqlite3.SQLITE_BUSY:
                raise
            taken = False
        yield taken


@contextmanager
def _lock_on_postgresql(connection: Any, table: str, name: str) -> Iterator[bool]:
    # A transaction's lock, unlike a session's, is safe behind PgBouncer.
    connection.set_autocommit(False)
    try:
        with connection.cursor() as cursor:
            cursor.execute("SET LOCAL idle_in_transaction_session_timeout = 0")
            if connection.pg_version >= 170000:
                cursor.execute("SET LOCAL transaction_timeout = 0")
            # The table tells schemas apart. NAME cannot, and may be a pooler's alias.
            cursor.execute("SELECT %s::regclass::oid", [table])
            cursor.execute(
                "SELECT pg_try_advisory_xact_lock(%s)", [_number(cursor.fetchone(), name)]
            )
            taken = bool(cursor.fetchone()[0])
        yield taken
    finally:
        with suppress(Error):
            connection.rollback()  # A pool would do it too, with a warning.


@contextmanager
def _lock_on_mysql(connection: Any, table: str, name: str) -> Iterator[bool]:
    with connection.cursor() as cursor:
        cursor.execute("SET SESSION wait_timeout = 604800")
        cursor.execute("SELECT DATABASE()")  # All of a server's databases share its locks.
        lock = f"{table}:{_number(cursor.fetchone(), name)}"
        cursor.execute("SELECT GET_LOCK(%s, 0)", [lock])
        taken = bool(cursor.fetchone()[0])
    yield taken


def _number(*scope: object) -> int:
    return int.from_bytes(hashlib.sha256(repr(scope).encode()).digest()[:7])

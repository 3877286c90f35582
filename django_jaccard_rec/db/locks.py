"""Locks that die with their process, so that none is ever left stale."""

import hashlib
import os
import sqlite3
import tempfile
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path

from django.apps import apps
from django.db import connections, router


@contextmanager
def try_lock(name: str) -> Iterator[bool]:
    """Hold the lock for the block if it is free, and say whether it was."""
    alias = router.db_for_write(apps.get_model("jaccard_rec", "Run"))
    take = _lock_file if connections[alias].vendor == "sqlite" else _lock_on_server
    with take(alias, name) as taken:
        yield taken


def is_held(name: str) -> bool:
    with try_lock(name) as taken:
        return not taken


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
def _lock_on_server(alias: str, name: str) -> Iterator[bool]:
    with closing(connections.create_connection(alias)) as connection:
        scoped = f"jaccard_rec:{connection.settings_dict['NAME']}:{name}"
        number = int.from_bytes(hashlib.sha256(scoped.encode()).digest()[:7])
        with connection.cursor() as cursor:
            if connection.vendor == "postgresql":
                # A transaction's lock, unlike a session's, is safe behind PgBouncer.
                connection.set_autocommit(False)
                cursor.execute("SET LOCAL idle_in_transaction_session_timeout = 0")
                cursor.execute("SELECT pg_try_advisory_xact_lock(%s)", [number])
            else:
                cursor.execute("SET SESSION wait_timeout = 604800")
                cursor.execute("SELECT GET_LOCK(%s, 0)", [f"jaccard_rec:{number}"])
            taken = bool(cursor.fetchone()[0])
        yield taken

"""Reading millions of rows as whole columns of integers, without a Python object for each."""

import json
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from itertools import batched
from typing import Any

from django.db import connections
from django.db.models import (
    Aggregate,
    BigIntegerField,
    Func,
    IntegerField,
    Model,
    QuerySet,
    TextField,
)

from django_jaccard_rec.db.aggregates import JOINS
from django_jaccard_rec.db.keys import Key
from django_jaccard_rec.db.locks import waiting_for_writers

_MOST_RANGES = 1000
_SINCE_1970 = {
    "postgresql": "(DATE_PART('epoch', %(expressions)s) * 1000)::bigint",
    "sqlite": "CAST((JULIANDAY(%(expressions)s) - 2440587.5) * 86400000 + 0.5 AS INTEGER)",
    "mysql": "TIMESTAMPDIFF(MICROSECOND, '1970-01-01', %(expressions)s) DIV 1000",
}


class Milliseconds(Func):
    """A date or a time as a number, and 0 for NULL."""

    output_field = BigIntegerField()

    def as_sql(self, compiler: Any, connection: Any, *args: Any, **options: Any) -> Any:
        template = f"COALESCE({_SINCE_1970[connection.vendor]}, 0)"
        return super().as_sql(compiler, connection, template=template)


def columns_as_text(rows: QuerySet[Any], columns: Sequence[Any]) -> list[str] | None:
    """Each column's integers between commas, in one order. `None` if the database cannot."""
    if (template := JOINS.get(connections[rows.db].vendor)) is None:
        return None
    texts = {
        f"rec_{at}": Aggregate(column, template=template, output_field=TextField())
        for at, column in enumerate(columns)
    }
    return [text or "" for text in rows.aggregate(**texts).values()]


def keys_in(rows: QuerySet[Any]) -> Iterable[Key]:
    """The rows' primary keys. Plain integers come as one text, which is twice as quick."""
    field, texts = rows.model._meta.pk, None
    if isinstance(field, IntegerField) and not hasattr(field, "from_db_value"):
        # Without values(), a distinct QuerySet would compare every column.
        texts = columns_as_text(rows.values("pk"), ["pk"])
    keys: Iterable[Key] = (
        json.loads(f"[{texts[0]}]") if texts else rows.values_list("pk", flat=True)
    )
    return keys


def read_each(
    read: Callable[[QuerySet[Any]], Any], parts: Iterable[QuerySet[Any]], using: str, threads: int
) -> Iterator[Any]:
    """`read` of each part, in order. SQLite works in our process, so it gets a second thread."""
    connection: Any = connections[using]
    is_file = connection.vendor == "sqlite" and not connection.is_in_memory_db()
    # Another connection would not see what an open transaction has written.
    if threads < 2 or not is_file or not connection.get_autocommit():
        yield from map(read, parts)
        return

    def read_beside(rows: QuerySet[Any]) -> Any:
        with closing(connections[using]), waiting_for_writers(using):
            return read(rows)

    with ThreadPoolExecutor(1) as pool:
        # In step, since reads that always overlap would leave the site no moment to write.
        for first, *second in batched(parts, 2):
            beside = pool.map(read_beside, second)
            yield read(first)
            yield from beside


def in_key_ranges(
    rows: QuerySet[Any], column: str, table: type[Model], size: int
) -> Iterator[QuerySet[Any]]:
    """The rows, in parts that each span at most `size` rows of `table`, whose key `column` is."""
    rest = rows
    for bound in _bounds(table._base_manager.using(rows.db).order_by("pk"), size):
        yield rest.filter(**{f"{column}__lt": bound})
        rest = rows.filter(**{f"{column}__gte": bound})
    yield rest


def _bounds(table: QuerySet[Any], size: int) -> Iterator[Any]:
    keys = table.values_list("pk", flat=True)
    first, last = keys.first(), keys.last()
    if isinstance(first, int) and isinstance(last, int) and last - first < _MOST_RANGES * size:
        yield from range(first + size, last + 1, size)
        return
    # Keys that are sparse, or not numbers, have to be counted off.
    later = keys
    while bound := list(later[size : size + 1]):
        yield bound[0]
        later = keys.filter(pk__gte=bound[0])

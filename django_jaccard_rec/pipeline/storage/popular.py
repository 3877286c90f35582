"""Keeping the table of popular items, which every source of behaviour adds to."""

from collections.abc import Iterable, Iterator
from datetime import datetime, timedelta
from functools import cache, partial
from itertools import batched, chain
from typing import Any

import numpy as np
from django.db import connections
from django.db.models import Value
from django.utils import timezone

from django_jaccard_rec.db.aggregates import by_key
from django_jaccard_rec.db.bulk import insert_rows
from django_jaccard_rec.db.columns import Milliseconds
from django_jaccard_rec.db.keys import KeyIn, all_rows, key_kind, type_id
from django_jaccard_rec.limits import MAX_COUNT, POPULAR_WINDOWS
from django_jaccard_rec.models import PopularItem, Run
from django_jaccard_rec.pipeline.data.catalogue import Catalogue
from django_jaccard_rec.pipeline.data.spaces import Spaces
from django_jaccard_rec.pipeline.storage.list_store import ROWS_PER_WRITE
from django_jaccard_rec.pipeline.storage.writer import Writer
from django_jaccard_rec.recommenders import Recommender

_COLUMNS = ["days", "fans", "score", "backed_at"]
type Row = tuple[Any, ...]  # The item's key, and then those.


def popular_rows(catalogue: Catalogue, spaces: Spaces, using: str) -> Iterator[Row]:
    """For all time, where `days` is 0, and for each window. Going through them makes no query."""
    now: datetime = timezone.now().replace(microsecond=0)
    # Converted by the database, as the times were, whatever the time zones of site and server.
    stamp = Run.objects.using(using).values_list(Milliseconds(Value(now)), flat=True)[0]
    return _rows(catalogue, spaces, now, stamp)


def _rows(catalogue: Catalogue, spaces: Spaces, now: datetime, stamp: int) -> Iterator[Row]:
    same, keys = spaces.activity.same, catalogue.items.keys
    popularity = spaces.basis.popularity(spaces.scoring)
    people, scores = popularity.people(), popularity.scores()
    for row in np.union1d(same.best(people, MAX_COUNT), same.best(scores, MAX_COUNT)).tolist():
        yield keys[row], 0, int(people[same.things[row]]), float(scores[same.things[row]]), None
    if not people.any():
        return
    backed = popularity.backed_at()
    for days, people in popularity.within(POPULAR_WINDOWS, stamp):
        for row in same.best(people, MAX_COUNT).tolist():
            count, time = int(people[same.things[row]]), int(backed[same.things[row]])
            yield keys[row], days, count, float(count), now + timedelta(milliseconds=time - stamp)


def _batches(writes: Iterable[tuple[int, Any]], switched: set[int]) -> Iterator[list[Any]]:
    """Readers take any window that has a row, so one that comes or goes is written at once."""
    for days, some in by_key(writes).items():
        yield from [some] if days in switched else batched(some, ROWS_PER_WRITE)


def store_popular(recommender: Recommender, rows: list[Row], writer: Writer) -> None:
    connection = connections[writer.using]
    address = {"model": type_id(recommender.model), "name": recommender.name}
    names = [key_kind(recommender.model).column, *_COLUMNS]
    table = PopularItem.objects.using(writer.using).filter(**address)
    missing, stale = {row[:2]: row for row in rows}, {}
    wanted, stored = {days for _, days in missing}, set()
    for pk, *row in table.values_list("pk", *names):
        stored.add(row[1])
        if missing.get((row[0], row[1])) == tuple(row):
            del missing[row[0], row[1]]
        else:
            stale[row[0], row[1], pk] = pk
    replaced = {at[:2]: stale.pop(at) for at in list(stale) if at[:2] in missing}

    fields: list[Any] = [PopularItem._meta.get_field(name) for name in (names[0], "backed_at")]
    key, time = (cache(partial(f.get_db_prep_value, connection=connection)) for f in fields)
    changes = ((at[1], (replaced.get(at), row)) for at, row in missing.items())
    removals = ((at[1], (pk, None)) for at, pk in stale.items())
    switched = (wanted ^ stored) - {0}
    for some in chain(_batches(changes, switched), _batches(removals, switched)):
        fresh = [
            (*address.values(), key(row[0]), *row[1:-1], time(row[-1])) for _, row in some if row
        ]
        with writer.transaction():
            # By id alone, or SQLite would go through all the list's rows for each batch.
            all_rows(PopularItem).filter(KeyIn("pk", [pk for pk, _ in some if pk])).delete()
            insert_rows(PopularItem, [*address, *names], fresh, using=writer.using)

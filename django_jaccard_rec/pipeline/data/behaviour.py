"""What people did with a catalogue's items, read once and then kept up to date item by item."""

from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import cached_property, partial
from itertools import batched, chain
from typing import Any, NamedTuple

import numpy as np
from django.db import router
from django.db.models import F, IntegerField, Model, QuerySet

from django_jaccard_rec.db.columns import Milliseconds, columns_as_text, in_key_ranges, read_each
from django_jaccard_rec.db.keys import INTEGER, Key, KeyIn, key_kind
from django_jaccard_rec.engine.ranking import NOBODY
from django_jaccard_rec.engine.sets import Array
from django_jaccard_rec.features.interactions import Dismissals, Interactions, Relation, owner_field
from django_jaccard_rec.pipeline.data.columns import ITEMS_PER_QUERY, Update
from django_jaccard_rec.pipeline.data.numbering import KeyRows, Vocabulary, codes_of
from django_jaccard_rec.pipeline.data.people import inactive_users, sources_of

# Short queries, since on SQLite a read holds up the site's writes.
ROWS_PER_QUERY = 200_000


class Events(NamedTuple):
    """One source's interactions, oldest first."""

    items: Array
    actors: Array  # See `actor_codes`.
    times: Array  # In milliseconds, or 0.
    sequence: Array

    def keep(self, wanted: Array) -> Events:
        return self if wanted.all() else Events(*(column[wanted] for column in self))


NO_EVENTS = Events(np.empty(0, np.int32), *np.empty((3, 0), np.int64))


def actor_codes(keys: Sequence[Any]) -> Array:
    """An int64 for each key that is the same in every process: itself, if it is an integer."""
    if not keys or isinstance(keys[0], int):
        return np.array(keys, np.int64)
    distinct = Vocabulary()
    numbers = distinct.numbers(keys)
    codes: Array = codes_of(list(map(str, distinct))).view(np.int64)[numbers]
    return codes


class Behaviour:
    def __init__(self) -> None:
        self.events: dict[Interactions, Events] = {}
        self.user_keys: dict[int, Key] = {}  # By code, unless they are integers.
        self.inactive = actor_codes([])
        self.owners = np.empty((2, 0), np.int64)  # Groups' codes, ascending, and their users'.

    def update(self, update: Update) -> None:
        recommender = update.recommender
        reader = _Reader(update, self.user_keys)
        for source in [*sources_of(recommender), Dismissals(recommender.model)]:
            kept = self.events.pop(source, NO_EVENTS)
            kept = kept._replace(items=update.moved[kept.items])
            self.events[source] = _in_order([kept.keep(kept.items != NOBODY), *reader.read(source)])
        self.inactive = actor_codes(inactive_users(recommender))
        relations = (each for source in self.events for each in source.relations())
        models = {each.actors for each in relations if each.actors and each.owner}
        owners = np.hstack([self.owners[:, :0], *chain.from_iterable(map(_owners, models))])
        self.owners = owners[:, owners[0].argsort()]

    def people(self, actors: Array) -> Array:
        """For each actor, the user whose group it is, or else itself."""
        groups, users = self.owners
        if not len(groups):
            return actors
        at = groups[:-1].searchsorted(actors)
        return np.where(groups[at] == actors, users[at], actors)


def _owners(model: type[Model]) -> Iterator[Array]:
    key = f"{owner_field(model)}__pk"
    groups = model._base_manager.using(router.db_for_write(model)).order_by()
    groups = groups.filter(**{f"{key}__isnull": False})
    for some in in_key_ranges(groups, "pk", model, ROWS_PER_QUERY):
        if pairs := list(some.values_list("pk", key)):
            keys, users = map(actor_codes, zip(*pairs, strict=True))
            yield np.array([_of_model(keys, model), users])


def _of_model(codes: Array, model: type[Model]) -> Array:
    """Order 7 is not wish list 7."""
    distinct: Array = codes ^ actor_codes([model._meta.label])
    return distinct


def _in_order(parts: list[Events]) -> Events:
    """Uses up `parts`, column by column, so that memory never holds all of them twice."""
    parts[1:] = [part for part in parts[1:] if len(part.items)]
    if len(parts) == 1:
        return parts[0]
    pieces, columns = list(zip(*parts, strict=True)), []
    parts.clear()
    while pieces:
        columns.append(np.concatenate(pieces.pop(0)))
    *_, times, sequence = columns
    later, rising = times[1:] > times[:-1], sequence[1:] > sequence[:-1]
    if not (later | (times[1:] == times[:-1]) & rising).all():
        order = np.lexsort((sequence, times))
        del times, sequence, _
        for at, column in enumerate(columns):
            columns[at] = column[order]
    return Events(*columns)


class _Reader:
    def __init__(self, update: Update, user_keys: dict[int, Key]) -> None:
        self._items: KeyRows = update.items
        self._unread, self._user_keys = update.unread, user_keys
        self._threads = update.threads
        self._has_integer_keys = key_kind(update.recommender.model) is INTEGER

    def read(self, source: Interactions) -> list[Events]:
        parts = []
        # One part is converted while the database works on the next.
        with ThreadPoolExecutor(1) as pool:
            for relation, whole in zip(
                source.relations(), source.relations(by_item=False), strict=True
            ):
                using = router.db_for_write(relation.rows.model)
                ranges = self._parts(relation.rows.using(using), whole)
                fetch = partial(self._fetch, relation=relation)
                for fetched in filter(None, read_each(fetch, ranges, using, self._threads)):
                    parts.append(pool.submit(self._converted, fetched, relation))
        return [part.result() for part in parts]

    def _parts(self, rows: QuerySet[Any], whole: Relation) -> Iterator[QuerySet[Any]]:
        if len(self._unread) < len(self._items):
            for keys in batched(self._unread, ITEMS_PER_QUERY):
                yield rows.filter(KeyIn("item_key", keys))
        elif rows[ROWS_PER_QUERY:].exists():
            every = whole.rows.using(rows.db)
            yield from in_key_ranges(every, "sequence", whole.table, ROWS_PER_QUERY)
        elif self._unread:
            yield rows

    def _fetch(self, rows: QuerySet[Any], relation: Relation) -> list[Any]:
        """A text for each column if the database can join them, or else a tuple for each row."""
        columns: list[Any] = [F("item_key"), F("actor_key"), Milliseconds("time"), F("sequence")]
        fields = rows.query.annotations["actor_key"].output_field, relation.table._meta.pk
        texts = None
        if self._has_integer_keys and all(map(_is_integer, fields)):
            texts = columns_as_text(rows, columns)
        return texts or list(rows.values_list(*columns))

    def _converted(self, fetched: list[Any], relation: Relation) -> Events:
        if isinstance(fetched[0], str):
            keys, actors, times, sequence = (np.fromstring(t, np.int64, sep=",") for t in fetched)
            items = self._rows_of(keys)
        else:
            item_keys, actor_keys, stamps, numbers = zip(*fetched, strict=True)
            items, actors = self._items.rows(item_keys), actor_codes(actor_keys)
            times, sequence = np.array(stamps, np.int64), actor_codes(numbers)
            if relation.is_of_users and not isinstance(actor_keys[0], int):
                self._user_keys.update(zip(actors.tolist(), actor_keys, strict=True))
        if relation.actors and not relation.is_of_users:
            actors = _of_model(actors, relation.actors)
        return Events(items, actors, times, sequence).keep(items != NOBODY)

    @cached_property
    def _keys(self) -> Array:
        return np.array(self._items.keys, np.int64)

    def _rows_of(self, keys: Array) -> Array:
        # Most keys have no gap before them. Only the others are searched for.
        rows = (keys - self._keys[0]).clip(0, len(self._keys) - 1)
        missed = np.flatnonzero(self._keys[rows] != keys)
        missed = missed[keys[missed].argsort()]
        rows[missed] = self._keys[:-1].searchsorted(keys[missed])
        return np.where(self._keys[rows] == keys, rows, NOBODY).astype(np.int32)


def _is_integer(field: Any) -> bool:
    return _is_integer(field.target_field) if field.is_relation else isinstance(field, IntegerField)

"""Stored lists with their pins and blocks, read in one query.

The SQL is written out because building it through the ORM takes longer than running it.
"""

import json
from collections.abc import Collection, Iterable
from dataclasses import dataclass, field
from functools import cache
from operator import itemgetter
from typing import Any

from django.db import connections, router
from django.db.models import Model, TextField

from django_jaccard_rec.db.keys import Key, KeyKind, key_kind, link_type_id
from django_jaccard_rec.db.look_ups import among, fetch, one_row_each
from django_jaccard_rec.models import ListKind, Override, RunResult, StoredList
from django_jaccard_rec.models.list_format import Entries, decode, target_id
from django_jaccard_rec.reading.instances import Ranking, Source
from django_jaccard_rec.recommenders import Recommender

_NO_ENTRIES = Entries((), (), b"")


@dataclass(slots=True)
class OwnedList:
    """What the last run stored for one item or user, and what editors laid over it."""

    entries: Entries = _NO_ENTRIES
    computed: bool = False
    pins: list[Key] = field(default_factory=list)  # Oldest first.
    blocks: list[Key] = field(default_factory=list)

    def ranking(self, source: Source) -> Ranking:
        """Pins, then the entries that are not blocked."""
        ranking = {key: (source, score) for key, score in self.unblocked()}
        pinned = {key: (Source.PINNED, ranking.pop(key, (source, 0.0))[1]) for key in self.pins}
        return pinned | ranking if pinned else ranking

    def unblocked(self) -> Iterable[tuple[Key, float]]:
        """The keys and scores of the entries that are not blocked."""
        pairs = zip(self.entries.keys, self.entries.scores, strict=True)
        return [pair for pair in pairs if pair[0] not in self.blocks] if self.blocks else pairs


def item_lists(
    recommender: Recommender, target: type[Model], keys: Collection[Key]
) -> dict[Key, OwnedList]:
    """For some items of a registered model, their lists of related `target` items."""
    if not keys:
        return {}
    connection = connections[router.db_for_read(StoredList)]
    texts = [str(key) for key in keys]
    source = key_kind(recommender.model)
    lists_sql, overrides_sql = _selects(connection.alias, source, key_kind(target))
    address = [recommender.list_id, ListKind.RELATED.value, target_id(target)]
    sql, params = one_row_each(connection, (lists_sql, address), "owner", texts)
    field: Any = Override._meta.get_field(source.source_column)
    stored = [field.get_db_prep_value(key, connection) for key in keys]
    sources, values = among(connection, source.source_column, stored)
    sql += f" UNION ALL {overrides_sql} AND source_type_id = %s AND {sources}"
    params += [link_type_id(target), recommender.name, link_type_id(recommender.model), *values]
    lists = {text: OwnedList() for text in texts}
    _fill(lists, source, key_kind(target), fetch(connection, sql, params))
    return dict(zip(keys, map(lists.__getitem__, texts), strict=True))


def user_list(recommender: Recommender, kind: ListKind, target: type[Model], key: Key) -> OwnedList:
    """One user's recommendations or similar users. Only the former has pins and blocks."""
    connection = connections[router.db_for_read(StoredList)]
    entries = key_kind(target)
    lists_sql, overrides_sql = _selects(connection.alias, entries, entries)
    sql = f"{lists_sql} AND owner = %s"
    params = [recommender.list_id, kind.value, target_id(target), str(key)]
    if kind is ListKind.RECOMMENDED:
        sql += f" UNION ALL {overrides_sql} AND user_id = %s"
        user_key = Override._meta.get_field("user").get_db_prep_value(key, connection)
        params += [link_type_id(target), recommender.name, user_key]
    owned = OwnedList()
    # A user's overrides have no source.
    _fill({str(key): owned, None: owned}, entries, entries, fetch(connection, sql, params))
    return owned


def estimates_of(recommender: Recommender) -> dict[str, Any]:
    """What the last full run estimated from the site's data."""
    connection = connections[router.db_for_read(RunResult)]
    table = connection.ops.quote_name(RunResult._meta.db_table)
    sql = f"SELECT estimates FROM {table} WHERE recommender = %s"
    rows = fetch(connection, sql, [recommender.list_id])
    return dict(json.loads(rows[0][0])) if rows else {}


@cache
def _selects(using: str, source: KeyKind, target: KeyKind) -> tuple[str, str]:
    lists, overrides = (
        connections[using].ops.quote_name(model._meta.db_table) for model in (StoredList, Override)
    )
    text = TextField().cast_db_type(connections[using])
    return (
        f"SELECT 0, owner, entry_keys, entry_scores, evidence, 0, NULL, NULL FROM {lists}"
        " WHERE recommender = %s AND kind = %s AND listed = %s",
        f"SELECT id, NULL, NULL, NULL, NULL, action, CAST({source.source_column} AS {text}),"
        f" CAST({target.column} AS {text}) FROM {overrides}"
        # With "+ 0", the index on the owner is used and not the one on every pin of the model.
        f" WHERE content_type_id + 0 = %s AND {target.column} IS NOT NULL AND name = %s",
    )


def _fill(
    lists: dict[Any, OwnedList], source: KeyKind, target: KeyKind, rows: Iterable[tuple[Any, ...]]
) -> None:
    for _, owner, *packed, action, source_key, item_key in sorted(rows, key=itemgetter(0)):
        if item_key is None:
            lists[owner].entries, lists[owner].computed = decode(target, *packed), True
        else:
            owned = lists[source_key and str(source.parse(source_key))]
            overridden = owned.pins if action == Override.Action.PIN else owned.blocks
            overridden.append(target.parse(item_key))

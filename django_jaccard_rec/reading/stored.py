"""Stored lists with their pins and blocks, read in one query.

The SQL is written out because building it through the ORM takes longer than running it.
"""

import json
from collections.abc import Collection, Iterable
from dataclasses import dataclass, field
from functools import cache
from typing import Any

from django.db import connections, router
from django.db.models import Model

from django_jaccard_rec.db.keys import Key, key_kind, link_type_id
from django_jaccard_rec.models import ListKind, Override, StoredList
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
        pairs = zip(self.entries.keys, self.entries.scores, strict=True)
        ranking = {key: (source, score) for key, score in pairs}
        for key in self.blocks:
            ranking.pop(key, None)
        pinned = {key: (Source.PINNED, ranking.pop(key, (source, 0.0))[1]) for key in self.pins}
        return pinned | ranking if pinned else ranking


def item_lists(
    recommender: Recommender, target: type[Model], keys: Collection[Key]
) -> dict[Key, OwnedList]:
    """For some items of a registered model, their lists of related `target` items."""
    if not keys:
        return {}
    connection = connections[router.db_for_read(StoredList)]
    texts = [str(key) for key in keys]
    if connection.vendor == "sqlite" and len(texts) > 1:
        among, owners = "IN (SELECT value FROM json_each(%s))", [json.dumps(texts)]
    else:
        among, owners = f"IN ({', '.join(['%s'] * len(texts))})", texts
    lists_sql, overrides_sql = _selects(connection.alias)
    address = [recommender.list_id, ListKind.RELATED.value, target_id(target)]
    if connection.vendor == "postgresql" and len(texts) > 1:
        # With IN it reads all of the model's lists until they are analysed. The LIMIT keeps it
        # from turning these look-ups back into such a join.
        each = f"LATERAL ({lists_sql} AND owner = wanted LIMIT 1) AS list"
        sql, params = f"SELECT list.* FROM unnest(%s::text[]) AS wanted, {each}", [texts, *address]
    else:
        sql, params = f"{lists_sql} AND owner {among}", [*address, *owners]
    sql += f" UNION ALL {overrides_sql} AND source_type_id = %s AND source_key {among}"
    params += [link_type_id(target), recommender.name, link_type_id(recommender.model), *owners]
    lists = {text: OwnedList() for text in texts}
    _fill(lists, target, _rows(connection, sql, params))
    return dict(zip(keys, map(lists.__getitem__, texts), strict=True))


def user_list(recommender: Recommender, kind: ListKind, target: type[Model], key: Key) -> OwnedList:
    """One user's recommendations or similar users. Only the former has pins and blocks."""
    connection = connections[router.db_for_read(StoredList)]
    lists_sql, overrides_sql = _selects(connection.alias)
    sql = f"{lists_sql} AND owner = %s"
    params = [recommender.list_id, kind.value, target_id(target), str(key)]
    if kind is ListKind.RECOMMENDED:
        sql += f" UNION ALL {overrides_sql} AND user_id = %s"
        user_key = Override._meta.get_field("user").get_db_prep_value(key, connection)
        params += [link_type_id(target), recommender.name, user_key]
    owned = OwnedList()
    # A user's overrides have a blank source key.
    _fill({str(key): owned, "": owned}, target, _rows(connection, sql, params))
    return owned


@cache
def _selects(using: str) -> tuple[str, str]:
    lists, overrides = (
        connections[using].ops.quote_name(model._meta.db_table) for model in (StoredList, Override)
    )
    return (
        f"SELECT 0, owner, entry_keys, entry_scores, evidence, 0, NULL FROM {lists}"
        " WHERE recommender = %s AND kind = %s AND listed = %s",
        f"SELECT id, source_key, NULL, NULL, NULL, action, item_key FROM {overrides}"
        " WHERE item_type_id = %s AND name = %s",
    )


def _rows(connection: Any, sql: str, params: list[Any]) -> list[tuple[Any, ...]]:
    with connection.cursor() as cursor:
        cursor.execute(sql, params)
        return sorted(cursor.fetchall(), key=lambda row: row[0])


def _fill(
    lists: dict[str, OwnedList], target: type[Model], rows: Iterable[tuple[Any, ...]]
) -> None:
    kind = key_kind(target)
    for _, owner, *packed, action, item_key in rows:
        owned = lists[owner]
        if item_key is None:
            owned.entries, owned.computed = decode(kind, *packed), True
        else:
            overridden = owned.pins if action == Override.Action.PIN else owned.blocks
            overridden.append(kind.parse(item_key))

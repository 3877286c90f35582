"""The tables that refer to items, and what becomes of them when a key changes its type."""

from collections import Counter
from collections.abc import Iterator, Mapping
from itertools import batched
from typing import Any, NamedTuple

from django.contrib.contenttypes.models import ContentType
from django.db import connections, router
from django.db.models import Model, QuerySet

from django_jaccard_rec.db.keys import (
    KINDS,
    Key,
    KeyIn,
    KeyKind,
    all_rows,
    key_kind,
    link_type_id,
    missing_keys,
    root_model,
    type_ids_in,
)
from django_jaccard_rec.db.transactions import writing
from django_jaccard_rec.models import Dismissal, Favourite, Override, TaggedItem, Visit
from django_jaccard_rec.tracking.changes import record_any_change

_ROWS_PER_QUERY = 5000


class Reference(NamedTuple):
    table: type[Model]
    called: str
    is_source: bool = False

    @property
    def type_column(self) -> str:
        return "source_type_id" if self.is_source else "content_type_id"

    def column(self, kind: KeyKind) -> str:
        return kind.source_column if self.is_source else kind.column

    def rows(self, model: type[Model]) -> QuerySet[Any]:
        """Those that refer to objects of `model`."""
        return all_rows(self.table).filter(**{self.type_column: link_type_id(model)})

    def rows_with(self, model: type[Model], kind: KeyKind) -> QuerySet[Any]:
        """Those of them that have this kind of key."""
        return self.rows(model).filter(**{f"{self.column(kind)}__isnull": False})


REFERENCES = (
    Reference(TaggedItem, "tags"),
    Reference(Favourite, "favourites"),
    Reference(Dismissal, "dismissals"),
    Reference(Visit, "page views"),
    Reference(Override, "pins and blocks of its items"),
    Reference(Override, "pins and blocks in its lists", is_source=True),
)


def is_referred_to(model: type[Model], key: Key) -> bool:
    """In one written-out query, since it precedes the creation of items."""
    connection, kind = connections[router.db_for_write(TaggedItem)], key_kind(model)
    field: Any = TaggedItem._meta.get_field(kind.column)
    tests = (
        f"EXISTS (SELECT 1 FROM {each.table._meta.db_table}"
        f" WHERE {each.type_column} = %s AND {each.column(kind)} = %s)"
        for each in REFERENCES
    )
    params = [link_type_id(model), field.get_db_prep_value(key, connection)] * len(REFERENCES)
    with connection.cursor() as cursor:
        cursor.execute(f"SELECT {' OR '.join(tests)}", params)
        return bool(cursor.fetchone()[0])


def linked_models() -> Iterator[type[Model]]:
    ids = {pk for each in REFERENCES for pk in type_ids_in(all_rows(each.table), each.type_column)}
    for content_type in all_rows(ContentType).filter(pk__in=ids):
        # A stale type's model may only be uninstalled for now, so its links stay.
        if model := content_type.model_class():
            yield model


def _with_old_keys(model: type[Model]) -> Iterator[tuple[Reference, KeyKind]]:
    return ((each, kind) for each in REFERENCES for kind in KINDS if kind is not key_kind(model))


def old_keys_problem(model: type[Model]) -> str | None:
    """What to tell a site that has links from before the model's key changed its type."""
    counts: Counter[str] = Counter()
    for reference, kind in _with_old_keys(model):
        counts[reference.called] += reference.rows_with(model, kind).count()
    if not counts.total():
        return None
    listed = ", ".join(f"{called} ({count})" for called, count in counts.items() if count)
    return (
        f"The primary key of {model._meta.label} has changed its type. These still have the old "
        f"keys, and are kept but not used: {listed}. "
        f"Call django_jaccard_rec.cleanup.move_links({model.__name__}, {{old_key: new_key}}), with "
        "None as the new key of those to delete."
    )


def move_links(model: type[Model], new_keys: Mapping[Key, Key | None]) -> int:
    """Reattach tags, favourites, dismissals, views and pins after a key has changed its type.

    `new_keys` gives, by old key, the key that each object of `model` has now, or `None` to delete
    what referred to it. Links to other old keys stay as they are. Returns how many were moved.
    """
    new_kind, moved = key_kind(model), 0
    targets = {
        str(old): new if new is None else new_kind.parse(new) for old, new in new_keys.items()
    }
    if gone := missing_keys(root_model(model), set(targets.values()) - {None}):
        raise ValueError(f"There is no {model._meta.label} with the key {min(gone)!r}.")
    with writing(TaggedItem):
        for reference, kind in _with_old_keys(model):
            table, old, new = all_rows(reference.table), *map(reference.column, (kind, new_kind))
            found = reference.rows_with(model, kind).values_list("pk", old)
            for ids in batched([pk for pk, key in found if str(key) in targets], _ROWS_PER_QUERY):
                rows = list(table.filter(KeyIn("pk", ids)))
                for row in rows:
                    vars(row).update({new: targets[str(getattr(row, old))], old: None})
                # Put back under the same ids, which keep their order. Twins of newer links go.
                table.filter(KeyIn("pk", ids)).delete()
                kept = [row for row in rows if getattr(row, new) is not None]
                moved += len(table.bulk_create(kept, ignore_conflicts=True))
        record_any_change(model)
    return moved

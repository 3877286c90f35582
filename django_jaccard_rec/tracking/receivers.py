"""The signals that record changes. Tags and favourites record theirs as they are written."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Any
from weakref import WeakValueDictionary

from django.apps import apps
from django.contrib.auth import get_user_model
from django.db import connections, router
from django.db.models import Model
from django.db.models.signals import m2m_changed, post_save, pre_save

from django_jaccard_rec.db.deletions import Listener, Rows, on_delete
from django_jaccard_rec.db.keys import Key, root_model
from django_jaccard_rec.recommenders import Recommender
from django_jaccard_rec.registry import recommenders
from django_jaccard_rec.tracking.changes import (
    ANY_ITEM,
    recommenders_sharing,
    record_any_change,
    record_change,
    record_changes,
    share_rows,
)
from django_jaccard_rec.tracking.edits import (
    is_altered,
    item_fields,
    stored_values,
    written_by,
)
from django_jaccard_rec.tracking.indirect import connect_indirect
from django_jaccard_rec.tracking.related_rows import RelatedRows, related_rows

# By the class that a save is sent under.
_watched: dict[type[Model], list[RelatedRows]] = {}
# By connection and through model: the object whose add(), remove() or clear() is under way. The
# call is recorded once, at its end, however many rows it saves. One that fails is forgotten with
# its object.
_relinking: WeakValueDictionary[tuple[object, type[Model]], Model] = WeakValueDictionary()
_BEFORE = "_rec_before_save"


def connect_triggers(recommender: Recommender) -> None:
    model, root, user = recommender.model, root_model(recommender.model), get_user_model()
    _watch_saves(model)
    on_delete(root, Listener(_Deleted(root)))
    if active := frozenset(each for each in user._meta.concrete_fields if each.name == "is_active"):
        _watch_saves(user, RelatedRows(model, recommender.name, user, reads=active))
    for rows in related_rows(recommender):
        _watch_saves(rows.table, rows)
        on_delete(rows.table, Listener(_Deleted(model, replace(rows, path=None)), rows.columns))
        if rows.through:
            links = _Links(root, rows.is_first_step)
            m2m_changed.connect(links, rows.through, weak=False, dispatch_uid=links)
    connect_indirect(_watched)


def _watch_saves(model: type[Model], rows: RelatedRows | None = None) -> None:
    """A save through a parent, child or proxy is sent under that class's name."""
    table: Any = model._meta.concrete_model
    for sender in apps.get_models():
        other: Any = sender._meta.concrete_model
        if issubclass(other, table) or issubclass(table, other):
            _watched[sender] = [*_watched.get(sender, []), *filter(None, [rows])]
            pre_save.connect(_before_save, sender)
            post_save.connect(_after_save, sender)


def _before_save(
    sender: type[Model], instance: Model, raw: bool, using: str, update_fields: Any, **kwargs: Any
) -> None:
    vars(instance).pop(_BEFORE, None)
    if raw or instance._state.adding or instance.pk is None:
        return
    fields = frozenset().union(
        *map(item_fields, recommenders_sharing(sender)),
        *(rows.reads | {*rows.pointer} for rows in _watched.get(sender, ())),
    )
    if names := written_by(sender, fields, update_fields):
        vars(instance)[_BEFORE] = stored_values(instance, names, using)


def _after_save(
    sender: type[Model], instance: Model, created: bool, raw: bool, **kwargs: Any
) -> None:
    before = vars(instance).pop(_BEFORE, {})
    if raw:
        return

    def altered(fields: Any) -> bool:
        names = written_by(sender, fields, kwargs["update_fields"])
        return any(is_altered(instance, name, before) for name in names)

    changed: dict[Recommender, set[Key]] = defaultdict(set)
    for recommender in recommenders_sharing(sender):
        if created or altered(item_fields(recommender)):
            changed[recommender].add(instance.pk)
    reached = set()
    for rows in _watched.get(sender, ()):
        moved = not created and altered(rows.pointer)
        # Nothing leads to a new row, unless it points back.
        if (
            bool(rows.pointer) if created else moved or altered(rows.reads)
        ) and rows not in reached:
            reached.add(rows)
            keys = set(_items_of_saved(rows, instance, before if moved else None))
            if reader := recommenders.get((rows.model, rows.name)):
                changed[reader] |= _unless_relinking(rows, keys)
    record_changes(changed)


def _items_of_saved(rows: RelatedRows, row: Model, moved_from: Any) -> Iterator[Key]:
    if not isinstance(row, rows.table._meta.concrete_model or ()):
        yield from rows.items_reaching(row)  # Saved as its parent, which may lack the pointer.
    elif not rows.points_at_item:
        yield from rows.items_reaching(row) if moved_from is None else [ANY_ITEM]
    else:
        now = {column: getattr(row, column) for column in rows.columns}
        yield from rows.items_of(*now.values())
        if moved_from == {}:
            yield ANY_ITEM
        elif moved_from:
            yield from rows.items_of(*(moved_from.get(name, now[name]) for name in now))


def _unless_relinking(rows: RelatedRows, keys: set[Key]) -> set[Key]:
    relinked = _relinking.get((connections[router.db_for_write(rows.table)], rows.table))
    return keys - {relinked.pk} if relinked and share_rows(rows.model, type(relinked)) else keys


@dataclass(frozen=True)
class _Deleted:
    """Records the deletion of items, or else of `rows` that they read."""

    model: type[Model]
    rows: RelatedRows | None = None

    def __call__(self, deleted: Rows) -> None:
        if self.rows is None:
            record_change(self.model, [key for (key,) in deleted])
        elif recommender := recommenders.get((self.model, self.rows.name)):
            keys = {key for values in deleted for key in self.rows.items_of(*values)}
            record_changes({recommender: _unless_relinking(self.rows, keys)})


@dataclass(frozen=True)
class _Links:
    """A many-to-many relation that a model's features are read through."""

    model: type[Model]
    from_item: bool

    def __call__(
        self, instance: Model, action: str, model: type[Model], pk_set: Any, **kwargs: Any
    ) -> None:
        call = connections[kwargs["using"]], kwargs["sender"]
        if action.startswith("pre_"):
            _relinking[call] = instance
            return
        _relinking.pop(call, None)
        if pk_set == set():
            return
        own_end, other_end = share_rows(self.model, type(instance)), share_rows(self.model, model)
        if not self.from_item or (other_end and pk_set is None):
            record_any_change(self.model)
        else:
            keys = {*([instance.pk] if own_end else []), *(pk_set if other_end else [])}
            record_change(self.model, keys)

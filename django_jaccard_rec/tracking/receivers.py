"""The signals that mark items as changed. Tags and favourites mark them as they are written."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any
from weakref import WeakValueDictionary

from django.apps import apps
from django.contrib.contenttypes.fields import GenericForeignKey, GenericRelation
from django.contrib.contenttypes.models import ContentType
from django.db import connections
from django.db.models import ManyToOneRel, Model
from django.db.models.signals import m2m_changed, post_save

from django_jaccard_rec.db.keys import root_model
from django_jaccard_rec.db.paths import fields_along, is_same_object
from django_jaccard_rec.recommenders import Recommender
from django_jaccard_rec.tracking.batch_delete import on_batch_deleted
from django_jaccard_rec.tracking.changes import mark_changed, share_rows

# By connection and through model: the object whose add(), remove() or clear() is under way. The
# call is marked once, at its end, however many rows it saves. One that fails is forgotten with
# its object.
_relinking: WeakValueDictionary[tuple[object, type[Model]], Model] = WeakValueDictionary()


def connect_triggers(recommender: Recommender) -> None:
    # Marks go to every recommender of one root, so those share their receivers.
    model, root = recommender.model, root_model(recommender.model)
    _on_save(model, _item_saved)
    on_batch_deleted(root, _items_deleted)
    for lookup in recommender.lookups():
        fields = [field for field in fields_along(model, lookup) if not is_same_object(field)]
        for depth, field in enumerate(fields):
            related = field.related_model
            if related is not None and related._meta.app_label != "jaccard_rec":
                read = fields[depth + 1] if depth + 1 < len(fields) else None
                _watch_relation(root, field, read, from_item=depth == 0)


def _on_save(model: type[Model], receiver: Callable[..., None], uid: object = None) -> None:
    """A save through a parent, child or proxy is sent under that class's name."""
    table: Any = model._meta.concrete_model
    for sender in apps.get_models():
        other: Any = sender._meta.concrete_model
        if issubclass(other, table) or issubclass(table, other):
            post_save.connect(receiver, sender, weak=False, dispatch_uid=uid)


def _item_saved(sender: type[Model], instance: Model, raw: bool, **kwargs: Any) -> None:
    if not raw:
        mark_changed(sender, [instance.pk])


def _items_deleted(items: list[Model], using: str) -> None:
    mark_changed(type(items[0]), [item.pk for item in items])


def _watch_relation(model: type[Model], field: Any, read: Any, *, from_item: bool) -> None:
    """`read` is the field that the path goes on to, if any."""
    if isinstance(field, ManyToOneRel):
        by_key = from_item and field.field.target_field.primary_key
        _Rows(model, item_key=field.field.attname if by_key else None).watch(field.related_model)
    elif isinstance(field, GenericRelation):
        _watch_generic(model, field.related_model, field.object_id_field_name, from_item)
    else:
        names = () if read is None or read.primary_key or not read.concrete else (read.name,)
        _Rows(model, only_edits_to=names).watch(field.related_model)
    if field.many_to_many:
        through = getattr(field, "through", None) or field.remote_field.through
        links = _Links(model, from_item)
        m2m_changed.connect(links, through, weak=False, dispatch_uid=links)
        # Rows of a declared through model can also be saved directly.
        if not through._meta.auto_created:
            join = field.path_infos[0].join_field
            if isinstance(join, ManyToOneRel):
                _watch_relation(model, join, None, from_item=from_item)
            else:  # django-taggit's, which all models share.
                _watch_generic(model, through, field.m2m_column_name(), from_item)


def _watch_generic(model: type[Model], table: type[Model], key: str, from_item: bool) -> None:
    """Watch rows that point at their objects by a content type and the field `key`."""
    pointers = [f for f in table._meta.private_fields if isinstance(f, GenericForeignKey)]
    item_type = next(f"{f.ct_field}_id" for f in pointers if f.fk_field == key)
    (_Rows(model, item_key=key, item_type=item_type) if from_item else _Rows(model)).watch(table)


@dataclass(frozen=True)
class _Rows:
    """Rows of another table that a model's features are read from."""

    model: type[Model]
    item_key: str | None = None  # The attribute that holds their item's key, if one does.
    item_type: str | None = None  # The one that holds its content type, if that can vary.
    only_edits_to: tuple[str, ...] | None = None

    def watch(self, table: type[Model]) -> None:
        _on_save(table, self.saved, uid=self)
        on_batch_deleted(table, self)

    def saved(
        self, instance: Model, created: bool, raw: bool, update_fields: Any, **kwargs: Any
    ) -> None:
        if self.only_edits_to is not None:
            edited = update_fields or self.only_edits_to
            if created or not any(n in edited or f"{n}_id" in edited for n in self.only_edits_to):
                return
        if not raw:
            self([instance], kwargs["using"])

    def __call__(self, rows: list[Model], using: str) -> None:
        # Deleted rows cannot load a deferred field any more.
        keys = {vars(row).get(self.item_key or "") for row in rows if self._is_of_model(row)}
        relinked = _relinking.get((connections[using], type(rows[0])))
        if relinked is not None and share_rows(self.model, type(relinked)):
            keys.discard(relinked.pk)
        if keys:
            mark_changed(self.model, None if None in keys else keys)

    def _is_of_model(self, row: Model) -> bool:
        type_id = vars(row).get(self.item_type or "")
        if type_id is None:
            return True
        other = ContentType.objects.db_manager(row._state.db).get_for_id(type_id).model_class()
        return other is not None and share_rows(self.model, other)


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
            mark_changed(self.model)
        elif own_end or other_end:
            mark_changed(
                self.model, {*([instance.pk] if own_end else []), *(pk_set if other_end else [])}
            )

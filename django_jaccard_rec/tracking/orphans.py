"""Removing what referred to an object or a user that is gone."""

from collections.abc import Iterable, Iterator
from functools import cache
from typing import Any

from django.apps import apps
from django.contrib.auth import get_user_model
from django.contrib.contenttypes.models import ContentType
from django.db import router, transaction
from django.db.models import Exists, Model, OuterRef, QuerySet

from django_jaccard_rec.db.deletions import Listener, Rows, on_delete
from django_jaccard_rec.db.keys import (
    TEXT,
    Key,
    KeyIn,
    key_kind,
    link_type_id,
    root_model,
    type_id,
    type_ids_in,
)
from django_jaccard_rec.db.transactions import lock_table
from django_jaccard_rec.models import (
    Dismissal,
    Favourite,
    ListKind,
    Override,
    PopularItem,
    RecommendableMixin,
    StoredList,
    Tag,
    TaggedItem,
    Visit,
)
from django_jaccard_rec.models.list_format import target_id
from django_jaccard_rec.registry import recommenders, registered_models
from django_jaccard_rec.tracking.changes import record_any_change

_LINKS = (TaggedItem, Favourite, Dismissal, Visit)
_KEYS_PER_TRANSACTION = 5000


def connect_cleanup() -> None:
    """Call once the recommenders are registered."""
    for model in apps.get_models():
        if model in registered_models() or issubclass(model, RecommendableMixin):
            clean_up_after(model)
    on_delete(get_user_model(), Listener(_users_deleted))
    on_delete(Tag, Listener(_tags_deleted, before=_lock_tags))


@cache
def clean_up_after(model: type[Model]) -> None:
    """From now on, deleting an object of `model` removes its tags, favourites and pins."""
    on_delete(model := root_model(model), Listener(lambda rows: sweep(model, [k for (k,) in rows])))


def sweep(model: type[Model], keys: Iterable[Key] | None = None) -> None:
    """Remove what refers to objects that no longer exist: those among `keys`, or all."""
    root = root_model(model)
    suspects = _suspects(root) if keys is None else set(map(key_kind(root).parse, keys))
    ordered = sorted(suspects)
    for start in range(0, len(ordered), _KEYS_PER_TRANSACTION):
        if gone := _missing(root, ordered[start : start + _KEYS_PER_TRANSACTION]):
            _remove_references(root, gone)


def sweep_unregistered() -> None:
    """Sweep the models that have links and no recommender, and so no run of their own."""
    swept = {root_model(model) for model in registered_models()}
    for model in _linked_models():
        if model not in swept:
            sweep(model)


def _linked_models() -> Iterator[type[Model]]:
    linked = {pk for link in _LINKS for pk in type_ids_in(_rows(link), "content_type_id")}
    for content_type in _rows(ContentType).filter(pk__in=linked):
        # A stale type's model may only be uninstalled for now, so its links stay.
        if model := content_type.model_class():
            yield model


def _rows(model: type[Model]) -> QuerySet[Any]:
    """Every row, whatever a manager hides and however far a replica lags."""
    return QuerySet(model, using=router.db_for_write(model))


def _missing(model: type[Model], keys: Iterable[Key]) -> set[Key]:
    present = _rows(model).filter(KeyIn("pk", keys)).order_by().values_list("pk", flat=True)
    return set(keys).difference(present)


def _typed_references(root: type[Model]) -> list[QuerySet[Any]]:
    links = [_rows(link).filter(content_type=link_type_id(root)) for link in _LINKS]
    return [*links, _rows(PopularItem).filter(model__in=_registered_types(root))]


def _text_references(root: type[Model]) -> list[tuple[QuerySet[Any], str]]:
    return [
        (_rows(Override).filter(source_type=link_type_id(root)), "source_key"),
        (_rows(Override).filter(item_type=link_type_id(root)), "item_key"),
    ]


def _registered_types(root: type[Model] | None = None) -> list[int]:
    return [type_id(model) for model in registered_models() if root in (None, root_model(model))]


def _suspects(root: type[Model]) -> set[Key]:
    kind, items = key_kind(root), _rows(root)
    keys: set[Key] = set()
    for rows in _typed_references(root):
        # Within one database, living objects' keys need not be fetched only to be cleared.
        if rows.db == items.db:
            rows = rows.filter(~Exists(items.filter(pk=OuterRef(kind.column))))
        keys.update(rows.values_list(kind.column, flat=True).distinct())
    for rows, column in _text_references(root):
        keys.update(map(kind.parse, rows.values_list(column, flat=True).distinct()))
    return keys - {None}


def _remove_references(root: type[Model], keys: set[Key]) -> None:
    kind, texts = key_kind(root), [str(key) for key in keys]
    doomed = [rows.filter(KeyIn(kind.column, keys)) for rows in _typed_references(root)]
    doomed += [rows.filter(KeyIn(column, texts)) for rows, column in _text_references(root)]
    if kind is TEXT:
        # Slugs and codes get used again, and the newcomer must not inherit a list.
        doomed.append(_lists(root, [ListKind.RELATED], texts))
    with transaction.atomic(using=router.db_for_write(TaggedItem), savepoint=False):
        for rows in doomed:
            rows.delete()


def _lists(root: type[Model] | None, kinds: list[ListKind], owners: list[str]) -> QuerySet[Any]:
    ids = [each.list_id for each in recommenders.values() if root in (None, root_model(each.model))]
    # Naming every possible target lets the primary key lead to the owners.
    targets = [*map(target_id, [*registered_models(), get_user_model()])]
    lists = _rows(StoredList).filter(recommender__in=ids, kind__in=kinds, listed__in=targets)
    return lists.filter(KeyIn("owner", owners))


def _users_deleted(users: Rows) -> None:
    # Their favourites, dismissals and pins have gone by cascade.
    kinds = [ListKind.SIMILAR_USERS, ListKind.RECOMMENDED]
    _lists(None, kinds, [str(key) for (key,) in users]).delete()
    record_any_change()


def _lock_tags(using: str) -> None:
    lock_table(TaggedItem, using, alone=True)


def _tags_deleted(tags: Rows) -> None:
    record_any_change()

"""Removing what referred to an object or a user that is gone."""

import logging
from collections.abc import Iterable
from contextlib import suppress
from functools import cache
from itertools import batched
from typing import Any

from django.apps import apps
from django.contrib.auth import get_user_model
from django.core.exceptions import ImproperlyConfigured
from django.db.models import Model, QuerySet
from django.db.models.signals import pre_save

from django_jaccard_rec.db.deletions import Listener, Rows, on_delete
from django_jaccard_rec.db.joins import keys_without_item
from django_jaccard_rec.db.keys import (
    TEXT,
    Key,
    KeyIn,
    all_rows,
    key_kind,
    key_of,
    missing_keys,
    root_model,
    type_id,
)
from django_jaccard_rec.db.queues import delete_unless_held
from django_jaccard_rec.db.routing import home
from django_jaccard_rec.db.transactions import lock_table, prepare_to_write, writing
from django_jaccard_rec.models import (
    ListKind,
    PopularItem,
    RecommendableMixin,
    StoredList,
    Tag,
    TaggedItem,
    Visit,
)
from django_jaccard_rec.models.list_format import target_id
from django_jaccard_rec.models.lists import Derived
from django_jaccard_rec.registry import recommenders, registered_models
from django_jaccard_rec.tracking.changes import recommenders_sharing, record_any_change
from django_jaccard_rec.tracking.references import (
    REFERENCES,
    is_referred_to,
    linked_models,
    old_keys_problem,
)

logger = logging.getLogger("django_jaccard_rec")
_KEYS_PER_TRANSACTION = 5000


def linkable_models() -> list[type[Model]]:
    """Those that are registered or have the mixin."""
    known = registered_models()
    return [m for m in apps.get_models() if m in known or issubclass(m, RecommendableMixin)]


def connect_cleanup() -> None:
    """Call once the recommenders are registered."""
    for model in linkable_models():
        clean_up_after(model)
    on_delete(get_user_model(), Listener(_users_deleted))
    on_delete(Tag, Listener(lambda tags: record_any_change(), before=_exclude_tag_writers))


def clean_up_after(model: type[Model]) -> None:
    """From now on, deleting an object of `model` removes its tags, favourites, views and pins."""
    _watch(root_model(model))


@cache
def _watch(root: type[Model]) -> None:
    on_delete(root, Listener(lambda rows: sweep(root, [key for (key,) in rows])))
    for sender in apps.get_models():
        if issubclass(sender, root):
            pre_save.connect(_before_creation, sender)


def _before_creation(instance: Model, raw: bool, using: str, **kwargs: Any) -> None:
    """A new row must not inherit from one that had its key and went without a signal."""
    # A fixture may have loaded the links first. Keys that the database makes are not used twice.
    if raw or not instance._state.adding or instance.pk is None or using != home():
        return
    try:
        model, key = instance._meta.model, key_of(instance)
    except ImproperlyConfigured, AttributeError, TypeError, ValueError:
        return  # For the checks, or the save itself, to report.
    prepare_to_write(model, using)
    if is_referred_to(model, key):
        sweep(model, [key])


def sweep(model: type[Model], keys: Iterable[Key] | None = None) -> None:
    """Remove what refers to objects that no longer exist: those among `keys`, or all."""
    root = root_model(model)
    if keys is None and (problem := old_keys_problem(root)):
        logger.warning(problem)
    suspects = _suspects(root) if keys is None else set(map(key_kind(root).parse, keys))
    for chunk in batched(sorted(suspects), _KEYS_PER_TRANSACTION):
        if gone := missing_keys(root, chunk):
            _remove_references(root, gone)


def sweep_unregistered() -> None:
    """Sweep the models that have links and no recommender, and so no run of their own."""
    for model in linked_models():
        if not recommenders_sharing(model):
            with suppress(ImproperlyConfigured):  # Its key is no longer of a kind that we know.
                sweep(model)


def _references(root: type[Model]) -> list[tuple[QuerySet[Any], str]]:
    """The rows of each table that refer to the model, and the column of their keys."""
    kind, types = key_kind(root), [type_id(each.model) for each in recommenders_sharing(root)]
    popular = all_rows(PopularItem).filter(model__in=types), kind.column
    return [*((each.rows(root), each.column(kind)) for each in REFERENCES), popular]


def _suspects(root: type[Model]) -> set[Key]:
    items = all_rows(root)
    keys: set[Key] = set()
    for rows, column in _references(root):
        # Within one database, living objects' keys need not be fetched only to be cleared.
        # But that tests every row, and an item has so many views that fetching is quicker.
        if rows.db == items.db and rows.model is not Visit:
            keys.update(keys_without_item(rows, column, items))
        else:
            keys.update(rows.values_list(column, flat=True).distinct())
    return keys - {None}


def _remove_references(root: type[Model], keys: set[Key]) -> None:
    doomed = [rows.filter(KeyIn(column, keys)) for rows, column in _references(root)]
    if key_kind(root) is TEXT:
        # Slugs and codes get used again, and the newcomer must not inherit a list.
        doomed.append(_lists(recommenders_sharing(root), [ListKind.RELATED], keys))
    with writing(TaggedItem) as using:
        lock_table(TaggedItem, using, alone=False)  # Or a merge could copy these links.
        for rows in doomed:
            if issubclass(rows.model, Derived):
                delete_unless_held(rows)
            else:
                rows.delete()


def _lists(writers: Iterable[Any], kinds: list[ListKind], owners: set[Key]) -> QuerySet[Any]:
    # Naming every possible target lets the primary key lead to the owners.
    targets = [*map(target_id, [*registered_models(), get_user_model()])]
    ids = [recommender.list_id for recommender in writers]
    lists = all_rows(StoredList).filter(recommender__in=ids, kind__in=kinds, listed__in=targets)
    return lists.filter(KeyIn("owner", map(str, owners)))


def _users_deleted(users: Rows) -> None:
    # Their favourites, dismissals and pins have gone by cascade.
    kinds = [ListKind.SIMILAR_USERS, ListKind.RECOMMENDED]
    delete_unless_held(_lists(recommenders.values(), kinds, {key for (key,) in users}))
    record_any_change()


def _exclude_tag_writers(using: str) -> None:
    lock_table(TaggedItem, using, alone=True)

"""One call per deletion, where Django's signals give one per object."""

from collections.abc import Callable
from typing import Any
from weakref import WeakKeyDictionary

from django.apps import apps
from django.db import connections
from django.db.models import Model
from django.db.models.signals import post_delete, pre_delete

Callback = Callable[[list[Any], str], None]

_callbacks: dict[type[Model], list[Callback]] = {}
# Filed under the deletion's own atomic block: a nested deletion has another, and whatever a
# failed one collected goes away with it.
_collected: WeakKeyDictionary[object, dict[type[Model], list[Model]]] = WeakKeyDictionary()


def on_batch_deleted(model: type[Model], callback: Callback) -> None:
    """Call `callback(instances, using)` once rows of the model's table have been deleted.

    It runs inside the deletion's transaction, while the instances still have their keys, also
    for a deletion through a proxy, a child model or a cascade. Asking twice changes nothing.
    """
    for sender in apps.get_models():
        if sender._meta.concrete_model is model._meta.concrete_model:
            callbacks = _callbacks.setdefault(sender, [])
            if callback not in callbacks:
                callbacks.append(callback)
            pre_delete.connect(_collect, sender=sender)
            post_delete.connect(_flush, sender=sender)


def _deletion(using: str) -> object:
    connection: Any = connections[using]
    # Soft-delete apps send these signals themselves, outside any transaction.
    return connection.atomic_blocks[-1] if connection.atomic_blocks else connection


def _collect(sender: type[Model], instance: Model, using: str, **kwargs: Any) -> None:
    _collected.setdefault(_deletion(using), {}).setdefault(sender, []).append(instance)


def _flush(sender: type[Model], using: str, **kwargs: Any) -> None:
    # Django deletes all of a sender's rows before its first post_delete.
    if instances := _collected.get(_deletion(using), {}).pop(sender, None):
        for callback in _callbacks[sender]:
            callback(instances, using)

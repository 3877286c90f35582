"""One call per deletion, with only the columns that it needs.

A receiver of Django's delete signals makes it load every doomed row whole: ten times the memory
for long articles. So `Collector.delete` is wrapped, and the signal serves only if that changes.
"""

from collections.abc import Callable, Iterator
from functools import cache, wraps
from itertools import batched
from typing import Any, NamedTuple

from django.apps import apps
from django.db import transaction
from django.db.models import Model, QuerySet
from django.db.models.deletion import Collector
from django.db.models.signals import post_delete

Rows = set[tuple[Any, ...]]


class Listener(NamedTuple):
    """`after` gets the distinct values of the deleted rows' `columns`, and `before` the alias."""

    after: Callable[[Rows], None]
    columns: tuple[str, ...] = ("pk",)
    before: Callable[[str], None] | None = None


_listeners: dict[type[Model], list[Listener]] = {}
_KEYS_PER_QUERY = 900


def on_delete(model: type[Model], listener: Listener) -> None:
    """Call the listener inside each deletion from the model's table. Asking twice changes nothing.

    That includes a deletion through a proxy, a child model or a cascade.
    """
    table: Any = model._meta.concrete_model
    if listener not in (listeners := _listeners.setdefault(table, [])):
        listeners.append(listener)
    if not _wrap_collector():
        for sender in apps.get_models():
            if sender._meta.concrete_model is table:
                post_delete.connect(_deleted_one, sender)


@cache
def _wrap_collector() -> bool:
    try:
        probe: Any = Collector(using="default")
        _ = probe.using, probe.data.items(), iter(probe.fast_deletes)
        plain = Collector.delete
    except AttributeError, TypeError:
        return False

    @wraps(plain)
    def delete(collector: Any, *args: Any, **kwargs: Any) -> Any:
        calls = _calls(collector)
        if not calls:
            return plain(collector, *args, **kwargs)
        with transaction.atomic(using=collector.using, savepoint=False):
            for listener in calls:
                if listener.before:
                    listener.before(collector.using)
            result = plain(collector, *args, **kwargs)
            for listener, rows in calls.items():
                listener.after(rows)
        return result

    Collector.delete = delete  # type: ignore[method-assign,assignment]
    return True


def _calls(collector: Any) -> dict[Listener, Rows]:
    calls: dict[Listener, Rows] = {}
    for model, doomed in [*collector.data.items(), *((q.model, q) for q in collector.fast_deletes)]:
        read: dict[tuple[str, ...], Rows] = {}
        for listener in _listeners.get(model._meta.concrete_model, ()):
            if (columns := listener.columns) not in read:
                read[columns] = set(_values(model, doomed, columns, collector.using))
            if rows := read[columns]:
                calls[listener] = calls[listener] | rows if listener in calls else rows
    return calls


def _values(model: type[Model], doomed: Any, columns: tuple[str, ...], using: str) -> Iterator[Any]:
    if isinstance(doomed, QuerySet):
        yield from doomed.using(using).order_by().values_list(*columns)
        return
    # A cascade loads as few fields as it can.
    deferred = []
    for obj in doomed:
        if all(column == "pk" or column in vars(obj) for column in columns):
            yield tuple(getattr(obj, column) for column in columns)
        else:
            deferred.append(obj.pk)
    for keys in batched(deferred, _KEYS_PER_QUERY):
        yield from QuerySet(model, using=using).filter(pk__in=keys).values_list(*columns)


def _deleted_one(sender: Any, instance: Model, **kwargs: Any) -> None:
    known = {**vars(instance), "pk": instance.pk}
    for listener in _listeners[sender._meta.concrete_model]:
        listener.after({tuple(map(known.get, listener.columns))})

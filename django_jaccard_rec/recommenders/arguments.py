"""Making sense of what callers pass, or saying what is wrong with it."""

import struct
from collections.abc import Iterable
from contextlib import suppress
from typing import Any

from django.apps import apps
from django.contrib.auth import get_user_model
from django.contrib.auth.models import AnonymousUser
from django.db.models import Model

from django_jaccard_rec.db.keys import Key, key_kind
from django_jaccard_rec.limits import MAX_COUNT, MAX_KEY_LENGTH
from django_jaccard_rec.recommenders import Recommender
from django_jaccard_rec.recommenders.visibility import Narrowing
from django_jaccard_rec.registry import find_recommender, recommender_for


def check_count(count: Any) -> None:
    if not isinstance(count, int) or isinstance(count, bool):
        raise TypeError(f"count must be a whole number, such as count=5, not {count!r}.")
    if not 0 <= count <= MAX_COUNT:
        raise ValueError(f"count must be from 0 to {MAX_COUNT}, not {count}.")


def is_saved(obj: Model) -> bool:
    return obj.pk is not None and not obj._state.adding


def recommender_of(obj: Model, name: str = "") -> Recommender:
    """The recommender that serves a saved object."""
    recommender = recommender_for(model_of(obj), name)
    if not is_saved(obj):
        raise ValueError(
            f"This {obj._meta.label} is not saved, so it has no stored list. Save it first or, "
            "in a script, call django_jaccard_rec.shortcuts.score_unsaved()."
        )
    return recommender


def target_of(source: Recommender, model: type[Model] | str | None) -> Recommender:
    """The recommender of the entries, in a list of `model` items related to one of `source`'s."""
    if model is None:
        return source
    asked = model_class(model)
    if find_recommender(asked, source.name) is source:
        return source
    for target in map(recommender_for, source.relates_to):
        if find_recommender(asked, target.name) is target:
            return target
    label = recommender_for(asked).label
    raise ValueError(
        f"{source.label} is not related to {label}. Add {label!r} to "
        f"{type(source).__name__}.relates_to and run recompute_recommendations."
    )


def model_class(model: type[Model] | str) -> type[Model]:
    """The model that a class or a label names, which may be the child of a registered one."""
    with suppress(LookupError, ValueError):
        model = apps.get_model(model.partition(":")[0].strip()) if isinstance(model, str) else model
    if isinstance(model, type) and issubclass(model, Model):
        return model
    return recommender_for(model).model  # It says what is wrong.


def narrowed_to(
    model: type[Model] | str | None, queryset: Narrowing, recommender: Recommender | None = None
) -> Narrowing:
    """Narrow to `model` when it is served by its parent's recommender."""
    if model is None or queryset is not None:
        return queryset
    asked = model_class(model)
    served = (recommender or recommender_for(model)).model
    return None if asked is served else asked._default_manager


def parse_key(model: type[Model], text: str) -> Key | None:
    """`None` for what no row can have as its key, and a database might refuse to compare."""
    kind = key_kind(model)
    try:
        key = kind.parse(text)
        kind.pack([key])
        text.encode()
    except ValueError, struct.error:
        return None
    return None if "\x00" in text or len(text) > MAX_KEY_LENGTH else key


def as_objects(objs: Iterable[Model]) -> list[Model]:
    if isinstance(objs, str) or not isinstance(objs, Iterable):
        raise TypeError(f"Expected a list or QuerySet of objects, got {objs!r}.")
    return list(objs)


def model_of(obj: Model) -> type[Model]:
    if not isinstance(obj, Model):
        raise TypeError(f"Expected a model instance, got {obj!r}.")
    return obj._meta.model


def is_personal(source: Any, as_item: bool) -> bool:
    """Whether `source` stands for a user's recommendations rather than an item's related list."""
    return not as_item and isinstance(source, get_user_model() | AnonymousUser | None)

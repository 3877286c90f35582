"""Which recommender serves which model."""

from typing import TYPE_CHECKING

from django.apps import apps
from django.core.exceptions import ImproperlyConfigured
from django.db.models import Model

if TYPE_CHECKING:
    from django_jaccard_rec.recommenders import Recommender

# By model and name. A model's main list has the name "".
recommenders: dict[tuple[type[Model], str], Recommender] = {}


class NotRegistered(ImproperlyConfigured):
    """The label names no model, or the model has no such recommender."""


def registered_models() -> list[type[Model]]:
    return list(dict.fromkeys(model for model, _ in recommenders))


def find_recommender(model: type[Model], name: str = "") -> "Recommender | None":
    """The model's own recommender of that name, or that of its nearest registered parent."""
    for base in model.__mro__:
        if found := recommenders.get((base, name)):
            return found
    return None


def recommenders_of(model: type[Model]) -> "list[Recommender]":
    """The one that serves the model under each name, its main one first."""
    names = sorted({name for _, name in recommenders})
    return [found for name in names if (found := find_recommender(model, name))]


def recommender_for(model: type[Model] | str, name: str = "") -> "Recommender":
    """The recommender that serves a model, or `NotRegistered`.

    `model` is a class or a label such as "shop.Product". `name` picks a named list, and so does
    a label such as "shop.Product:bought".
    """
    if isinstance(model, str):
        label, _, suffix = model.partition(":")
        model, name = model_by_label(label), name or suffix.strip()
    if not (isinstance(model, type) and issubclass(model, Model)):
        raise TypeError(f"Expected a model class or a label such as 'blog.Post', got {model!r}.")
    if recommender := find_recommender(model, name):
        return recommender
    which, option = (f" named {name!r}", f", name={name!r}") if name else ("", "")
    raise NotRegistered(
        f"{model._meta.label} has no recommender{which}. Declare one with "
        f"@register({model.__name__}{option}) in an installed app's recommenders.py. "
        f"{_registered()}"
    )


def model_by_label(label: str) -> type[Model]:
    try:
        return apps.get_model(label.strip())
    except LookupError, ValueError:
        raise NotRegistered(
            f"{label!r} is not a model. Write it as app_label.Model. {_registered()}"
        ) from None


def _registered() -> str:
    labels = sorted(recommender.label for recommender in recommenders.values())
    return f"Registered models: {', '.join(labels) or 'none'}."

"""Which recommender serves which model."""

from typing import TYPE_CHECKING

from django.apps import apps
from django.core.exceptions import ImproperlyConfigured
from django.db.models import Model

if TYPE_CHECKING:
    from django_jaccard_rec.recommenders import Recommender

recommenders: dict[type[Model], "Recommender"] = {}


class NotRegistered(ImproperlyConfigured):
    """The label names no model, or the model has no recommender."""


def find_recommender(model: type[Model]) -> "Recommender | None":
    """The model's own recommender, or that of its nearest registered parent."""
    return next((recommenders[base] for base in model.__mro__ if base in recommenders), None)


def recommender_for(model: type[Model] | str) -> "Recommender":
    if isinstance(model, str):
        model = _model_by_label(model)
    if not (isinstance(model, type) and issubclass(model, Model)):
        raise TypeError(f"Expected a model class or a label such as 'blog.Post', got {model!r}.")
    if recommender := find_recommender(model):
        return recommender
    raise NotRegistered(
        f"{model._meta.label} has no recommender. Declare one with @register({model.__name__}) "
        f"in an installed app's recommenders.py. {_registered()}"
    )


def _model_by_label(label: str) -> type[Model]:
    try:
        return apps.get_model(label.strip())
    except (LookupError, ValueError):
        raise NotRegistered(
            f"{label!r} is not a model. Write it as app_label.Model. {_registered()}"
        ) from None


def _registered() -> str:
    labels = sorted(model._meta.label for model in recommenders)
    return f"Registered models: {', '.join(labels) or 'none'}."

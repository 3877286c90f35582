"""The items of registered models that a path passes through, any of which may be hidden."""

from typing import TYPE_CHECKING, Any

from django.db.models import Model
from django.db.models.constants import LOOKUP_SEP

from django_jaccard_rec.db.paths import fields_along, is_same_object
from django_jaccard_rec.registry import recommenders

if TYPE_CHECKING:
    from django_jaccard_rec.recommenders import Recommender


def steps_to_items(model: type[Model], path: str) -> dict[str, type[Model]]:
    """The beginnings of `path` that end at such items, each with their model."""
    fields = fields_along(model, path)
    return {
        LOOKUP_SEP.join(each.name for each in fields[:end]): field.related_model
        for end, field in enumerate(fields, start=1)
        if field.related_model and not is_same_object(field) and serving(field.related_model)
    }


def serving(model: Any) -> "list[Recommender]":
    """The recommenders of a model, of its parents and of its children."""
    table = model._meta.concrete_model
    tables: dict[Recommender, Any] = {
        r: r.model._meta.concrete_model for r in recommenders.values()
    }
    return [r for r, own in tables.items() if issubclass(own, table) or issubclass(table, own)]

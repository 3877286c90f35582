"""Reading ORM paths such as `category__parent__name`."""

from typing import Any

from django.core.exceptions import FieldDoesNotExist
from django.db.models import Model
from django.db.models.constants import LOOKUP_SEP


def fields_along(model: type[Model], lookup: str) -> list[Any]:
    """The fields and relations that a path names, without the transforms that may end it."""
    fields: list[Any] = []
    for name in lookup.split(LOOKUP_SEP):
        try:
            fields.append(model._meta.pk if name == "pk" else model._meta.get_field(name))
        except FieldDoesNotExist:
            break
        model = fields[-1].related_model
        if model is None:
            break
    return fields


def path_error(model: type[Model], path: str) -> str | None:
    """Why `path` cannot be read from `model`, if it cannot."""
    fields, names = fields_along(model, path), path.split(LOOKUP_SEP)
    if len(fields) == len(names):
        return None
    name = names[len(fields)]
    holder = fields[-1].related_model if fields else model
    if holder is not None:
        choices = ", ".join(sorted(field.name for field in holder._meta.get_fields()))
        return f"{holder._meta.label} has no field {name!r}. Choices are: {choices}."
    if hasattr(fields[-1], "get_transform") and fields[-1].get_transform(name):
        return None
    return f"Cannot resolve {name!r} after {fields[-1].name!r}."


def is_same_object(field: Any) -> bool:
    """Whether a relation only steps between the parent and child tables of one object."""
    return bool(field.one_to_one and (field.remote_field if field.concrete else field).parent_link)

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


def is_same_object(field: Any) -> bool:
    """Whether a relation only steps between the parent and child tables of one object."""
    return bool(field.one_to_one and (field.remote_field if field.concrete else field).parent_link)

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

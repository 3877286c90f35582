from typing import TYPE_CHECKING, Any

from django.db import models

from django_jaccard_rec.db.joins import exact_collation
from django_jaccard_rec.limits import MAX_NAME_LENGTH

if TYPE_CHECKING:
    _CharField = models.CharField[Any, Any]
else:
    _CharField = models.CharField


class ExactCharField(_CharField):
    """Text that compares character by character, as MySQL's default collation does not."""

    def db_parameters(self, connection: Any) -> Any:
        parameters: dict[str, Any] = dict(super().db_parameters(connection))
        if collation := exact_collation(connection):
            parameters["collation"] = collation
        return parameters


def list_name() -> ExactCharField:
    """Which of a model's recommenders a row belongs to. Blank for the main one."""
    return ExactCharField(max_length=MAX_NAME_LENGTH, blank=True, default="")

"""The changes that wait for the next run."""

from django.contrib.contenttypes.models import ContentType
from django.db import models
from django.utils import timezone

from django_jaccard_rec.limits import MAX_KEY_LENGTH
from django_jaccard_rec.models.fields import ExactCharField, list_name
from django_jaccard_rec.models.lists import Derived


class Change(Derived):
    """An item to look at again. See `tracking.changes`."""

    model = models.ForeignKey(
        ContentType, models.CASCADE, related_name="+", db_constraint=False, db_index=False
    )
    name = list_name()
    key = ExactCharField(max_length=MAX_KEY_LENGTH, blank=True)  # Or `ANY_ITEM`.
    created = models.DateTimeField(default=timezone.now)

    class Meta(Derived.Meta):
        indexes = [models.Index(fields=["model", "name", "key"], name="jaccard_rec_change_item")]

    def __str__(self) -> str:
        return f"Change to {self.key or 'any item'}"

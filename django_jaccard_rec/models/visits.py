"""Page views by visitors who need no account."""

from django.db import models
from django.utils import timezone

from django_jaccard_rec.models.links import Link


class Visit(Link):
    """One view of an item. `visit` is a number that the views of one visit share."""

    visit = models.BigIntegerField()
    created = models.DateTimeField(default=timezone.now, db_index=True)

    class Meta:
        default_permissions = ()

    def __str__(self) -> str:
        return f"View of {self.key}"

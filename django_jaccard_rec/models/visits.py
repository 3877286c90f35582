"""Page views by visitors who need no account."""

from secrets import token_hex

from django.db import models
from django.utils import timezone

from django_jaccard_rec.models.links import Link


class Visit(Link):
    """One view of an item. `visit` is a number that the views of one visit share."""

    visit = models.BigIntegerField()
    created = models.DateTimeField(default=timezone.now, db_index=True)
    # From `visits.throttle.daily_token`. None for what the site's own code records.
    token = models.BigIntegerField(null=True, unique=True)

    class Meta:
        default_permissions = ()
        indexes = [
            models.Index(
                fields=["content_type", f"object_{kind}", "visit"], name=f"jaccard_rec_visit_{kind}"
            )
            for kind in ("int", "uuid", "text")
        ]

    def __str__(self) -> str:
        return f"View of {self.key}"


class VisitSalt(models.Model):
    """The random part of one day's tokens. It is deleted once the day is over."""

    day = models.DateField(primary_key=True)
    value = models.CharField(max_length=64, default=token_hex)

    class Meta:
        default_permissions = ()

    def __str__(self) -> str:
        return f"Salt of {self.day}"

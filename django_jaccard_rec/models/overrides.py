"""What editors lay over the computed lists."""

from django.conf import settings
from django.contrib.contenttypes.models import ContentType
from django.db import models
from django.utils.translation import gettext_lazy as _

from django_jaccard_rec.db.joins import joinable
from django_jaccard_rec.db.keys import Key
from django_jaccard_rec.limits import MAX_KEY_LENGTH
from django_jaccard_rec.models.fields import ExactCharField, list_name
from django_jaccard_rec.models.links import Link


class Override(Link):
    """An editor's pin or block of an item, in the list of another (`source_*`) or of a `user`.

    No constraint can span keys that may be NULL. Writers lock the list's owner instead.
    """

    class Action(models.IntegerChoices):
        PIN = 1, _("pinned")
        BLOCK = 2, _("blocked")

    content_type = models.ForeignKey(ContentType, models.CASCADE, related_name="+")
    source_type = models.ForeignKey(
        ContentType, models.CASCADE, null=True, related_name="+", db_index=False
    )
    source_int = models.BigIntegerField(null=True, editable=False)
    source_uuid = joinable(models.UUIDField(null=True, editable=False))
    source_text = joinable(ExactCharField(max_length=MAX_KEY_LENGTH, null=True, editable=False))
    user = models.ForeignKey(
        settings.AUTH_USER_MODEL, models.CASCADE, null=True, related_name="+", db_index=False
    )
    name = list_name()
    action = models.SmallIntegerField(choices=Action.choices)

    class Meta:
        verbose_name = _("pin or block")
        verbose_name_plural = _("pins and blocks")
        default_permissions = ("change",)
        indexes = [
            models.Index(fields=["user"], name="jaccard_rec_pin_user"),
            *(
                models.Index(
                    fields=["source_type", f"source_{kind}"], name=f"jaccard_rec_pin_{kind}"
                )
                for kind in ("int", "uuid", "text")
            ),
        ]

    def __str__(self) -> str:
        return f"{self.key} {self.get_action_display()}"

    @property
    def source_key(self) -> Key | None:
        keys = (self.source_int, self.source_uuid, self.source_text)
        return next((key for key in keys if key is not None), None)

"""What editors lay over the computed lists."""

from django.conf import settings
from django.contrib.contenttypes.models import ContentType
from django.db import models
from django.utils.translation import gettext_lazy as _

from django_jaccard_rec.limits import MAX_KEY_LENGTH
from django_jaccard_rec.models.fields import ExactCharField, list_name


class Override(models.Model):
    """An editor's pin or block in the list of one item (`source_*`) or of one `user`."""

    class Action(models.IntegerChoices):
        PIN = 1, _("pinned")
        BLOCK = 2, _("blocked")

    # Content types here are those of root models, as for tags and favourites.
    source_type = models.ForeignKey(
        ContentType, models.CASCADE, null=True, related_name="+", db_index=False
    )
    source_key = ExactCharField(max_length=MAX_KEY_LENGTH, blank=True)
    user = models.ForeignKey(
        settings.AUTH_USER_MODEL, models.CASCADE, null=True, related_name="+", db_index=False
    )
    item_type = models.ForeignKey(ContentType, models.CASCADE, related_name="+")
    item_key = ExactCharField(max_length=MAX_KEY_LENGTH)
    name = list_name()
    action = models.SmallIntegerField(choices=Action.choices)

    class Meta:
        verbose_name = _("pin or block")
        verbose_name_plural = _("pins and blocks")
        default_permissions = ("change",)
        constraints = [
            models.UniqueConstraint(
                fields=["source_type", "source_key", "item_type", "item_key", "name"],
                name="jaccard_rec_override_item",
            ),
            models.UniqueConstraint(
                fields=["user", "item_type", "item_key", "name"], name="jaccard_rec_override_user"
            ),
        ]

    def __str__(self) -> str:
        return f"{self.item_key} {self.get_action_display()}"

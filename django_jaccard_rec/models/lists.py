"""What runs compute, and what editors lay over it."""

from typing import Any

from django.conf import settings
from django.contrib.contenttypes.models import ContentType
from django.db import models
from django.utils.translation import gettext_lazy as _

from django_jaccard_rec.limits import MAX_KEY_LENGTH
from django_jaccard_rec.models.fields import ExactCharField
from django_jaccard_rec.models.links import ItemKey

# Derived rows are written by the million: the database need not check their content types.
_UNCHECKED: dict[str, Any] = {"related_name": "+", "db_index": False, "db_constraint": False}


class ListKind(models.IntegerChoices):
    RELATED = 1, _("related items")
    SIMILAR_USERS = 2, _("similar users")
    RECOMMENDED = 3, _("recommendations")


class StoredList(models.Model):
    """A whole list in one row, so that replacing it is atomic. See `listformat`."""

    pk = models.CompositePrimaryKey("model", "kind", "target", "owner")
    # The registered model whose run wrote the list, and the model of its entries.
    model = models.ForeignKey(ContentType, models.CASCADE, **_UNCHECKED)
    kind = models.SmallIntegerField(choices=ListKind.choices)
    target = models.ForeignKey(ContentType, models.CASCADE, **_UNCHECKED)
    owner = ExactCharField(max_length=MAX_KEY_LENGTH)
    # Hashes of the owner's own set and of the entries: what changed, and what to rewrite.
    fingerprint = models.BigIntegerField()
    digest = models.BigIntegerField()
    entry_keys = models.BinaryField()
    entry_scores = models.BinaryField()

    class Meta:
        verbose_name = _("stored list")
        verbose_name_plural = _("stored lists")
        default_permissions = ("view",)

    def __str__(self) -> str:
        return f"{self.get_kind_display()} of {self.owner}"


class PopularItem(ItemKey):
    """One of the most favourited items of its partition."""

    model = models.ForeignKey(ContentType, models.CASCADE, **_UNCHECKED)
    fans = models.IntegerField()

    class Meta:
        default_permissions = ()
        indexes = [models.Index(fields=["model", "-fans"], name="jaccard_rec_popular_fans")]

    def __str__(self) -> str:
        return f"{self.key}: {self.fans}"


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
    action = models.SmallIntegerField(choices=Action.choices)

    class Meta:
        verbose_name = _("pin or block")
        verbose_name_plural = _("pins and blocks")
        default_permissions = ("change",)
        constraints = [
            models.UniqueConstraint(
                fields=["source_type", "source_key", "item_type", "item_key"],
                name="jaccard_rec_override_item",
            ),
            models.UniqueConstraint(
                fields=["user", "item_type", "item_key"], name="jaccard_rec_override_user"
            ),
        ]

    def __str__(self) -> str:
        return f"{self.item_key} {self.get_action_display()}"

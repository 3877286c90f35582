"""What runs compute. It is all derived, and can be computed again."""

from collections.abc import Sequence
from typing import Any, ClassVar

from django.contrib.contenttypes.models import ContentType
from django.db import models
from django.utils.translation import gettext_lazy as _

from django_jaccard_rec.limits import MAX_KEY_LENGTH
from django_jaccard_rec.models.fields import ExactCharField, list_name
from django_jaccard_rec.models.links import ItemKey


class _NoRows(models.Manager[Any]):
    def get_queryset(self) -> models.QuerySet[Any]:
        return super().get_queryset().none()


class Derived(models.Model):
    """Rows that `dumpdata` leaves out: the keys in them may mean other rows in another database."""

    objects = models.Manager()
    dumped = _NoRows()

    class Meta:
        abstract = True
        default_manager_name = base_manager_name = "dumped"
        default_permissions: ClassVar[Sequence[str]] = ()


class ListKind(models.IntegerChoices):
    RELATED = 1, _("related items")
    SIMILAR_USERS = 2, _("similar users")
    RECOMMENDED = 3, _("recommendations")


class StoredList(Derived):
    """A whole list in one row, so that replacing it is atomic. See `list_format`."""

    pk = models.CompositePrimaryKey("recommender", "kind", "listed", "owner")
    recommender = models.IntegerField()  # Its `list_id`.
    kind = models.SmallIntegerField(choices=ListKind.choices)
    listed = models.IntegerField()  # The `target_id` of the entries' model.
    owner = ExactCharField(max_length=MAX_KEY_LENGTH)
    # Hashes of the owner's own set and of the entries: what changed, and what to rewrite.
    fingerprint = models.BigIntegerField()
    digest = models.BigIntegerField()
    entry_keys = models.BinaryField()
    entry_scores = models.BinaryField()
    evidence = models.BinaryField(default=b"")

    class Meta(Derived.Meta):
        verbose_name = _("stored list")
        verbose_name_plural = _("stored lists")
        default_permissions = ("view",)

    def __str__(self) -> str:
        return f"{self.get_kind_display()} of {self.owner}"


class RunResult(Derived):
    """What goes with one recommender's stored lists."""

    recommender = models.IntegerField(primary_key=True)  # Its `list_id`.
    # The records of earlier runs, as from a dump, say nothing about these lists.
    first_run = models.BigIntegerField()
    estimates = models.JSONField(default=dict)

    def __str__(self) -> str:
        return f"Result of the runs from {self.first_run} on"


class PopularItem(Derived, ItemKey):
    """One of the most popular items of its partition."""

    model = models.ForeignKey(
        ContentType, models.CASCADE, related_name="+", db_index=False, db_constraint=False
    )
    name = list_name()
    fans = models.IntegerField()  # People, from any source of behaviour.
    score = models.FloatField(default=0)  # The same, faded by age where `days` is 0.
    days = models.SmallIntegerField(default=0)  # The window that they are counted in. 0 for none.
    backed_at = models.DateTimeField(null=True)  # Since when it has had enough people.

    class Meta(Derived.Meta):
        indexes = [
            models.Index(
                fields=["model", "name", "days", "-score"], name="jaccard_rec_popular_score"
            )
        ]

    def __str__(self) -> str:
        return f"{self.key}: {self.fans}"

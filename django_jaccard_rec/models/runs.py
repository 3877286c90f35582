"""The record of runs."""

from django.contrib.contenttypes.models import ContentType
from django.db import models
from django.utils import timezone
from django.utils.translation import gettext
from django.utils.translation import gettext_lazy as _

from django_jaccard_rec.db.locks import is_held
from django_jaccard_rec.models.fields import list_name


class Run(models.Model):
    class Status(models.TextChoices):
        RUNNING = "running", _("running")
        SUCCEEDED = "succeeded", _("succeeded")
        FAILED = "failed", _("failed")

    # The shard of a run that is fanned out. It has one child for each attempt at a real shard.
    WHOLE = 0

    model = models.ForeignKey(
        ContentType, models.CASCADE, related_name="+", verbose_name=_("model")
    )
    name = list_name()
    full = models.BooleanField(_("full run"), default=True)
    shard = models.PositiveIntegerField(_("shard"), default=1)
    shards = models.PositiveIntegerField(_("shards"), default=1)
    parent = models.ForeignKey("self", models.CASCADE, null=True, related_name="attempts")
    status = models.CharField(
        _("status"), max_length=10, choices=Status.choices, default=Status.RUNNING
    )
    started = models.DateTimeField(_("started"), default=timezone.now)
    updated = models.DateTimeField(_("last active"), default=timezone.now)
    error = models.TextField(_("error"), blank=True)
    # [{"name": "related items", "seconds": 0.4, "count": 900, "written": 12}, ...]
    stages = models.JSONField(_("stages"), default=list)
    # Full runs only: see `pipeline.storage.statistics`.
    statistics = models.JSONField(default=dict)
    # Hashes of the recommender's declaration and of the keys in its queryset.
    declaration = models.CharField(max_length=32, blank=True)
    membership = models.CharField(max_length=32, blank=True)

    class Meta:
        verbose_name = _("run")
        verbose_name_plural = _("runs")
        default_permissions = ("view",)

    def __str__(self) -> str:
        return f"Run {self.pk}"

    @property
    def lock_name(self) -> str:
        return f"{self.model_id}-{self.shard}-{self.shards}-{self.name}".rstrip("-")

    def describe_scope(self) -> str:
        if self.shard == self.WHOLE:
            return gettext("full run in %(shards)d shards") % {"shards": self.shards}
        if self.shards > 1:
            return gettext("shard %(shard)d of %(shards)d") % vars(self)
        return gettext("full run") if self.full else gettext("changes only")

    def was_killed(self) -> bool:
        """Whether its process died without recording an end, which makes it a failed run."""
        return (
            self.status == self.Status.RUNNING
            and self.shard != self.WHOLE
            and not is_held(self.lock_name)
        )

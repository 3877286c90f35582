"""How up to date a recommender's lists are, by the record of runs and of waiting changes."""

from collections.abc import Iterable
from datetime import datetime, timedelta
from functools import cached_property
from typing import Any

from django.db.models import Case, F, Max, Q, QuerySet, Value, When
from django.utils import timezone
from django.utils.timesince import timesince
from django.utils.translation import gettext as _

from django_jaccard_rec.db.keys import Key, KeyIn, type_id
from django_jaccard_rec.models import Change, Run
from django_jaccard_rec.recommenders import Recommender
from django_jaccard_rec.tracking.changes import ANY_ITEM, waiting

OVERDUE_AFTER = timedelta(hours=1)


def runs_of(recommender: Recommender) -> QuerySet[Run]:
    return Run.objects.filter(model=type_id(recommender.model), name=recommender.name)


def with_outcome(runs: QuerySet[Run]) -> QuerySet[Any]:
    """Adds `outcome`: the status, but "failed" for a run whose process died."""
    running = runs.filter(status=Run.Status.RUNNING).defer("stages", "statistics")
    killed = [run.pk for run in running if run.was_killed()]
    # The status is read again, since a run that has just ended has let go of its lock too.
    died = When(pk__in=killed, status=Run.Status.RUNNING, then=Value(Run.Status.FAILED))
    return runs.annotate(outcome=Case(died, default=F("status")))


class Freshness:
    def __init__(self, recommender: Recommender) -> None:
        self.recommender = recommender
        self._runs = runs_of(recommender).filter(parent=None).defer("statistics")

    @cached_property
    def last_runs(self) -> list[Any]:
        """The newest run, with its `outcome`. If that did one shard, the newest of each shard."""
        return _newest(with_outcome(self._runs))

    @property
    def outcome(self) -> str | None:
        """That of `last_runs` together. It is "incomplete" if a shard has never been run."""
        if not (runs := self.last_runs):
            return None
        outcomes = {run.outcome for run in runs}
        if runs[0].shard != Run.WHOLE and len(runs) < runs[0].shards:
            outcomes.add("incomplete")
        return next(o for o in ("failed", "running", "incomplete", "succeeded") if o in outcomes)

    @property
    def refreshed(self) -> datetime | None:
        """No stored list is older than this, unless a shard has never been run."""
        return min((run.started for run in self._succeeded), default=None)

    @property
    def changes(self) -> QuerySet[Change]:
        """Those that wait, oldest first."""
        changes = waiting(self.recommender).order_by("pk")
        # Shards leave in place the changes that they have taken in.
        was_split = any(run.shards > 1 for run in self._succeeded)
        return changes.filter(created__gte=self.refreshed) if was_split else changes

    @cached_property
    def waiting_since(self) -> datetime | None:
        return self.changes.values_list("created", flat=True).first()

    def waits_for(self, keys: Iterable[Key]) -> bool:
        """Whether a change waits that is, or may be, to one of these items."""
        return self.changes.filter(KeyIn("key", [ANY_ITEM, *map(str, keys)])).exists()

    @property
    def overdue_warning(self) -> str:
        since = self.waiting_since
        if not since or timezone.now() - since < OVERDUE_AFTER:
            return ""
        return _(
            "No refresh has come for too long: changes have been waiting for %(age)s. "
            "Tell whoever runs this site."
        ) % {"age": timesince(since)}

    @cached_property
    def _succeeded(self) -> list[Run]:
        if self.outcome == Run.Status.SUCCEEDED:
            return self.last_runs
        return _newest(self._runs.filter(status=Run.Status.SUCCEEDED))


def _newest(runs: QuerySet[Any]) -> list[Any]:
    last = runs.order_by("-pk").first()
    if last is None or last.shard == Run.WHOLE or last.shards == 1:
        return [last] if last else []
    alike = runs.filter(shards=last.shards).exclude(shard=Run.WHOLE).order_by()
    succeeded = Q(status=Run.Status.SUCCEEDED)
    # A later run over every list makes up for a shard that failed.
    if whole := runs.filter(succeeded, Q(shards=1) | Q(shard=Run.WHOLE)).order_by("-pk").first():
        alike = alike.filter(succeeded | Q(pk__gt=whole.pk))
    keys = [key for _, key in alike.values_list("shard").annotate(Max("pk"))]
    return list(runs.filter(KeyIn("pk", keys)).order_by("shard"))

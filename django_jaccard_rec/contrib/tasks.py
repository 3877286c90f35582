"""The `django.tasks` task behind `JACCARD_REC_REFRESH_DELAY`."""

from django.db import router
from django.tasks import task

from django_jaccard_rec.models import Change
from django_jaccard_rec.registry import recommender_for
from django_jaccard_rec.tracking.scheduling import refresh_on_commit

# Lazy, since requests import this module to enqueue the task.
lazy from django_jaccard_rec.pipeline.runs.records import Busy
lazy from django_jaccard_rec.pipeline.runs.runner import Recomputer


@task
def refresh_changed(label: str) -> None:
    try:
        Recomputer(recommender_for(label)).refresh()
    except Busy:
        # Waiting out a full run would hold up the site's other tasks.
        refresh_on_commit(label, router.db_for_write(Change))

"""The `django.tasks` task behind `JACCARD_REC_REFRESH_DELAY`."""

from importlib import import_module

import django
from django.db import router

from django_jaccard_rec.models import Change
from django_jaccard_rec.registry import recommender_for
from django_jaccard_rec.tracking.scheduling import refresh_on_commit

_tasks = import_module("django.tasks" if django.VERSION >= (6, 0) else "django_tasks")


@_tasks.task  # type: ignore[untyped-decorator]
def refresh_changed(label: str) -> None:
    # Imported here, since requests import this module to enqueue the task.
    from django_jaccard_rec.pipeline.runs.records import Busy
    from django_jaccard_rec.pipeline.runs.runner import Recomputer

    try:
        Recomputer(recommender_for(label)).refresh()
    except Busy:
        # Waiting out a full run would hold up the site's other tasks.
        refresh_on_commit(label, router.db_for_write(Change))

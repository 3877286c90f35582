"""The `django.tasks` task behind `JACCARD_REC_REFRESH_DELAY`."""

from importlib import import_module

import django

from django_jaccard_rec.pipeline.recompute import Recomputer
from django_jaccard_rec.registry import recommender_for

_tasks = import_module("django.tasks" if django.VERSION >= (6, 0) else "django_tasks")


@_tasks.task  # type: ignore[untyped-decorator]
def refresh_changed(label: str) -> None:
    recomputer = Recomputer(recommender_for(label))
    if recomputer.has_work():
        recomputer.run(full=False)

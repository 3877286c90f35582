"""Checks of this app's settings."""

from typing import Any

from django.core.checks import CheckMessage, Error
from django.core.exceptions import ImproperlyConfigured

from django_jaccard_rec.tracking.cache_places import cache_folder, shared_storage
from django_jaccard_rec.tracking.scheduling import refresh_delay, task_problem
from django_jaccard_rec.visits.options import setting_problems


def check_task(**kwargs: Any) -> list[CheckMessage]:
    if refresh_delay() is not None and (problem := task_problem()):
        hint = "Fix that, or remove the setting and run `recompute_recommendations --changed`."
        return [Error(f"JACCARD_REC_REFRESH_DELAY {problem}.", hint=hint, id="jaccard_rec.E012")]
    return []


def check_visits(**kwargs: Any) -> list[CheckMessage]:
    hint = "Fix the setting, or remove it to get the default."
    return [Error(problem, hint=hint, id="jaccard_rec.E014") for problem in setting_problems()]


def check_cache_places(**kwargs: Any) -> list[CheckMessage]:
    try:
        cache_folder(), shared_storage()
    except ImproperlyConfigured as error:
        hint = "Runs keep texts and who liked what there. Choose a private place."
        return [Error(str(error), hint=hint, id="jaccard_rec.E015")]
    return []

"""Enqueueing one refresh for a burst of changes, on sites that opt in."""

from datetime import timedelta
from typing import TYPE_CHECKING, Any

from django.conf import settings
from django.core.cache import cache
from django.core.exceptions import ImproperlyConfigured
from django.db import transaction
from django.utils import timezone
from django.utils.module_loading import import_string

if TYPE_CHECKING:
    from django_jaccard_rec.recommenders import Recommender

# By name, as a queue knows it: declaring it needs a backend that only some sites set up.
_TASK = "django_jaccard_rec.contrib.tasks.refresh_changed"


def refresh_delay() -> Any:
    return getattr(settings, "JACCARD_REC_REFRESH_DELAY", None)


def task_problem() -> str | None:
    """Why the setting cannot work, if it cannot."""
    delay = refresh_delay()
    if not isinstance(delay, int) or isinstance(delay, bool) or delay < 1:
        return f"must be a whole number of seconds, 1 or more, not {delay!r}"
    try:
        can_defer = import_string(_TASK).get_backend().supports_defer
    except Exception as error:  # Declaring the task validates it against the TASKS setting.
        return f"needs a default task backend with a default queue ({error})"
    if not can_defer:
        return "needs a task backend that can defer, or the work would be done in a request"
    return None


def refresh_on_commit(label: str, using: str) -> None:
    if refresh_delay() is not None:
        # Robust: with the queue down the save must stand, and its change waits for the next run.
        transaction.on_commit(lambda: _enqueue(label, refresh_delay()), using=using, robust=True)


def enqueue_refresh(recommender: "Recommender", delay: int) -> None:
    """Have a task start once `delay` seconds are over, unless one with that delay is due."""
    _enqueue(recommender.label, delay)


def _enqueue(label: str, delay: int) -> None:
    # Web servers do not run system checks.
    if problem := task_problem():
        raise ImproperlyConfigured(f"JACCARD_REC_REFRESH_DELAY {problem}.")
    key = f"jaccard_rec:refresh:{label}:{delay}"
    # The key expires before the task may start, so every change is followed by a task.
    if cache.add(key, True, timeout=delay):
        start = timezone.now() + timedelta(seconds=delay + 1)
        try:
            import_string(_TASK).using(run_after=start).enqueue(label)
        except Exception:
            cache.delete(key)  # So that the next change tries again.
            raise

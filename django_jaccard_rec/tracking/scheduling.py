"""Enqueueing one refresh for a burst of changes, on sites that opt in."""

from datetime import timedelta
from typing import Any

from django.conf import settings
from django.core.cache import cache
from django.core.exceptions import ImproperlyConfigured
from django.db import transaction
from django.utils import timezone


def refresh_delay() -> Any:
    return getattr(settings, "JACCARD_REC_REFRESH_DELAY", None)


def task_problem() -> str | None:
    """Why the setting cannot work, if it cannot."""
    delay = refresh_delay()
    if not isinstance(delay, int) or isinstance(delay, bool) or delay < 1:
        return f"must be a whole number of seconds, 1 or more, not {delay!r}"
    try:
        from django_jaccard_rec.contrib.tasks import refresh_changed

        can_defer = refresh_changed.get_backend().supports_defer
    except ImportError:
        return "needs Django 6.0 or later, or the django-tasks package"
    except Exception as error:  # Declaring the task validates it against the TASKS setting.
        return f"needs a default task backend with a default queue ({error})"
    if not can_defer:
        return "needs a task backend that can defer, or the work would be done in a request"
    return None


def refresh_on_commit(label: str, using: str) -> None:
    if refresh_delay() is not None:
        # Robust: with the queue down the save must stand, and its mark waits for the next run.
        transaction.on_commit(lambda: _enqueue(label), using=using, robust=True)


def _enqueue(label: str) -> None:
    # Web servers do not run system checks.
    if problem := task_problem():
        raise ImproperlyConfigured(f"JACCARD_REC_REFRESH_DELAY {problem}.")
    from django_jaccard_rec.contrib.tasks import refresh_changed

    delay, key = refresh_delay(), f"jaccard_rec:refresh:{label}"
    # The key expires before the task may start, so every change is followed by a task.
    if cache.add(key, True, timeout=delay):
        start = timezone.now() + timedelta(seconds=delay + 1)
        try:
            refresh_changed.using(run_after=start).enqueue(label)
        except Exception:
            cache.delete(key)  # So that the next change tries again.
            raise

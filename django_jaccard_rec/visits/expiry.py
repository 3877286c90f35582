"""Deleting views that are too old to keep."""

import time
from datetime import timedelta

from django.db import router
from django.utils import timezone

from django_jaccard_rec.db.keys import KeyIn
from django_jaccard_rec.db.transactions import taking_turns
from django_jaccard_rec.models.visits import Visit, VisitSalt
from django_jaccard_rec.visits.options import number

_ROWS_PER_DELETE = 5000
_PAUSE_SECONDS = 0.02  # Lets the site's own writes in, on SQLite.


def expire_visits() -> int:
    """Delete the views older than `JACCARD_REC_VISIT_DAYS`, and return how many there were."""
    using, now, deleted = router.db_for_write(Visit), timezone.now(), 0
    # Read first: even a DELETE that finds nothing waits for other writers on SQLite.
    if salts := VisitSalt.objects.using(using).filter(day__lt=now.date()):
        with taking_turns(VisitSalt):
            salts.delete()
    if (days := number("JACCARD_REC_VISIT_DAYS")) is None:
        return 0
    views = Visit.objects.using(using)
    expired = views.filter(created__lt=now - timedelta(days=days)).order_by("created")
    while keys := list(expired.values_list("pk", flat=True)[:_ROWS_PER_DELETE]):
        if deleted:
            time.sleep(_PAUSE_SECONDS)
        with taking_turns(Visit):
            deleted += views.filter(KeyIn("pk", keys)).delete()[0]
    return deleted

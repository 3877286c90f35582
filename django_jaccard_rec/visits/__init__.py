"""Anonymous page views: recording them, limiting each client, and letting them expire."""

from django_jaccard_rec.visits.expiry import expire_visits
from django_jaccard_rec.visits.recording import bulk_visit, record_visit

__all__ = ["bulk_visit", "expire_visits", "record_visit"]

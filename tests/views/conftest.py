import pytest
from django.core.cache import cache

from django_jaccard_rec.visits.throttle import view_counts
from tests.browsers import *  # noqa: F403


@pytest.fixture(autouse=True)
def _database(db):
    pass


@pytest.fixture(autouse=True)
def _empty_caches():
    view_counts.clear()
    cache.clear()

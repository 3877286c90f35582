"""Work on a few items or users must not read every link of the model."""

import re

import pytest
from django.db import connection

from django_jaccard_rec.features import Fans, Tags, Visits
from django_jaccard_rec.features.base import Comparison, Side
from django_jaccard_rec.features.interactions import OwnFavourites
from django_jaccard_rec.pipeline.data.people import inactive_users
from django_jaccard_rec.pipeline.runs.runner import Recomputer
from django_jaccard_rec.reading.interactions import chosen_by, newest_keys
from django_jaccard_rec.reading.stored import item_lists
from django_jaccard_rec.shortcuts import favourite
from django_jaccard_rec.tracking.orphans import sweep
from tests.factories import UserFactory
from tests.queries import statements

pytestmark = pytest.mark.skipif(
    connection.vendor != "sqlite", reason="Only SQLite plans without statistics."
)
WHOLE_MODEL = re.compile(r"\(content_type_id=\?( AND object_\w+>\?)?\)")


def scanned(action, pattern=WHOLE_MODEL):
    """The indexes that the action's queries walk from end to end."""
    queries = [sql for sql in statements(action) if sql.startswith(("SELECT", "DELETE"))]
    assert queries
    with connection.cursor() as cursor:
        plans = [cursor.execute(f"EXPLAIN QUERY PLAN {sql}").fetchall() for sql in queries]
    return [step[-1] for plan in plans for step in plan if pattern.search(step[-1])]


@pytest.fixture
def items(make):
    return make.create_batch(3)


@pytest.fixture
def recommender(items, declare):
    return declare(type(items[0]), features=[Tags(), Fans(), Visits()])


def test_refreshing_one_item(items, recommender):
    worker = Recomputer(recommender, warm=True)
    worker.run()
    favourite(UserFactory(), items[0])
    assert scanned(worker.refresh) == []


def test_finding_inactive_users(recommender):
    assert scanned(lambda: inactive_users(recommender)) == []


def test_reading_one_users_favourites(recommender):
    source, user = OwnFavourites(recommender.model), UserFactory()
    assert scanned(lambda: chosen_by(source, user)) == []
    assert scanned(lambda: newest_keys(source, user, 5, recommender.get_queryset())) == []


def test_reading_several_lists(items, recommender):
    keys = [item.pk for item in items]
    assert scanned(lambda: item_lists(recommender, recommender.model, keys)) == []


def test_counting_shared_fans_does_not_seek_each_fan_for_each_entry(items, recommender):
    own, *others = (item.pk for item in items)
    sides = Side(recommender, Fans(), [own]), Side(recommender, Fans(), others)
    comparison = Comparison(*sides, {}, True, lambda model, keys: set())
    assert scanned(lambda: Fans().shared(comparison)) == []
    assert scanned(lambda: Fans().shared(comparison), re.compile(r"user_id=\?")) == []


def test_removing_the_links_of_a_deleted_item(items, recommender):
    key = items[0].pk
    items[0].delete()
    found = scanned(lambda: sweep(recommender.model, [key]))
    assert [step for step in found if "override" not in step] == []  # Pins are few.

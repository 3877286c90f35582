from datetime import UTC, datetime, timedelta

import pytest
from django.core.exceptions import ImproperlyConfigured
from django.utils import timezone

from django_jaccard_rec.models import Change, Visit
from django_jaccard_rec.models.visits import VisitSalt
from django_jaccard_rec.visits import bulk_visit, expire_visits, record_visit
from tests.factories import PostFactory

pytestmark = pytest.mark.usefixtures("warm")


def test_a_view_is_one_insert_that_marks_no_change(make, django_assert_num_queries):
    obj = make()
    Change.objects.all().delete()
    with django_assert_num_queries(1):
        record_visit("any text \x00 \ud800 😀" * 100, obj)
    assert Visit.objects.of_object(obj).count() == 1
    assert not Change.objects.exists()


def test_an_import_keeps_visits_times_and_order(make):
    first, second, then = make(), make(), datetime(2026, 5, 1, tzinfo=UTC)
    naive = timezone.make_naive(then)
    bulk_visit([("a", second, then), ("a", first, naive), ("A", first, None)])
    record_visit("a", second)
    rows = list(Visit.objects.order_by("pk"))
    assert [row.key for row in rows] == [second.pk, first.pk, first.pk, second.pk]
    assert [row.created == then for row in rows] == [True, True, False, False]
    assert [row.visit == rows[0].visit for row in rows] == [True, True, False, True]


def test_wrong_arguments_are_named():
    post = PostFactory()
    with pytest.raises(TypeError, match="not by None"):
        record_visit(None, post)  # As the key of a session that is not saved yet.
    with pytest.raises(ValueError, match="needs a name"):
        record_visit("", post)
    with pytest.raises(ValueError, match="Save it first"):
        record_visit("a", PostFactory.build())
    with pytest.raises(TypeError, match="must be a datetime"):
        bulk_visit([("a", post, "2026-05-01")])
    assert not Visit.objects.exists()


def test_views_expire(settings):
    post, now = PostFactory(), timezone.now()
    bulk_visit(("a", post, now - timedelta(days=days)) for days in [0, 89, *[91] * 5001])
    VisitSalt.objects.create(day=now.date() - timedelta(days=1))
    assert expire_visits() == 5001
    assert not VisitSalt.objects.exists()
    for days, deleted in [(None, 0), (30, 1), (30, 0)]:
        settings.JACCARD_REC_VISIT_DAYS = days
        assert expire_visits() == deleted
    settings.JACCARD_REC_VISIT_DAYS = "30"
    with pytest.raises(ImproperlyConfigured, match="VISIT_DAYS must be a whole number from 1"):
        expire_visits()

from datetime import timedelta

import pytest
from django.utils import timezone

from django_jaccard_rec.features import Visits
from django_jaccard_rec.shortcuts import bulk_visit, popular_items
from tests.factories import PostFactory
from tests.reading.helpers import crowd, hide, recompute
from tests.testapp.models import Post


def read_by(people, days_ago, title):
    post, time = PostFactory(title=title), timezone.now() - timedelta(days=days_ago)
    bulk_visit((f"{title}-{n}", post, time) for n in range(people))
    return post


def test_most_read_and_trending_come_from_any_source(declare, render, django_assert_num_queries):
    declare(Post, features=[Visits()], pad_recommended=False)
    old, recent, liked = read_by(9, 20, "old"), read_by(4, 4.5, "recent"), PostFactory()
    read_by(2, 0, "two readers")
    crowd(liked)
    recompute()
    with django_assert_num_queries(2):
        assert popular_items(Post) == [old, recent, liked]
    assert popular_items(Post, 7) == popular_items(Post, days=5) == [recent, liked]
    assert popular_items(Post, days=4) == [liked]
    html = render('{% popular_items "testapp.Post" days=7 %}')
    assert ("<h2>Trending</h2>" in html, ">recent<" in html, ">old<" in html) == (True, True, False)
    hide(old)
    assert popular_items(Post, count=1) == [recent]


@pytest.mark.parametrize(("days", "error"), [(0, ValueError), (366, ValueError), ("7", TypeError)])
def test_bad_days_are_refused(days, error):
    with pytest.raises(error, match="days must be"):
        popular_items(Post, days)


def test_a_list_is_full_however_many_of_the_most_popular_are_hidden():
    *hidden, shown = PostFactory.create_batch(15)
    crowd(*hidden, shown)
    recompute()
    Post.objects.exclude(pk=shown.pk).update(members_only=True)
    assert popular_items(Post, count=1) == [shown]

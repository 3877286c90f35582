from datetime import timedelta

import pytest
from django.core.cache import cache
from django.db import OperationalError, connection
from django.urls import reverse
from django.utils import timezone, translation
from selectolax.lexbor import LexborHTMLParser

from django_jaccard_rec.features import Tags, Visits
from django_jaccard_rec.models import Change, Visit
from django_jaccard_rec.models.visits import VisitSalt
from django_jaccard_rec.visits.throttle import view_counts
from tests.factories import PostFactory, ProductFactory, UserFactory
from tests.reading.helpers import hide
from tests.testapp.models import Category, Post

FIREFOX = "Mozilla/5.0 (X11; Linux x86_64; rv:140.0) Gecko/20100101 Firefox/140.0"


@pytest.fixture
def view(client, declare):
    declare(Post, features=[Tags(), Visits()])

    def view(obj, headers=(), address="192.0.2.1", **data):
        data = {"visit": "one", "model": obj._meta.label_lower, "key": obj.pk, **data}
        headers = {"User-Agent": FIREFOX, "Sec-Fetch-Site": "same-origin", **dict(headers)}
        url = reverse("jaccard_rec:visit")
        response = client.post(url, data, headers=headers, REMOTE_ADDR=address)
        assert (response.status_code, response.content, response.cookies) == (204, b"", {})
        return response

    return view


def test_a_view_is_one_look_up_and_one_insert(view, make, declare, django_assert_num_queries):
    first, second = make(), make()
    declare(type(first), name="read", features=[Visits()])
    view(first)
    Change.objects.all().delete()
    with django_assert_num_queries(2) as queries:
        view(second)
    assert "INSERT" in queries[1]["sql"]
    assert [row.key for row in Visit.objects.order_by("pk")] == [first.pk, second.pk]
    assert Visit.objects.values("visit").distinct().count() == 1
    assert not Change.objects.exists()


def test_the_session_is_never_read(view, client):
    client.force_login(UserFactory())
    assert not view(PostFactory()).wsgi_request.session.accessed
    assert Visit.objects.exists()


def test_hidden_missing_and_malformed_items_are_answered_alike_and_not_recorded(view):
    hide(post := PostFactory())
    for key in [post.pk, 987654, "", "x", "9" * 30, "a\x00", "😀"]:
        view(post, key=key)
    view(PostFactory(), visit="")
    view(PostFactory(), model="a.b.c")
    view(Category.objects.create())
    view(ProductFactory())  # Its recommender has no Visits().
    assert not Visit.objects.exists()


@pytest.mark.parametrize(
    "headers",
    [
        {"User-Agent": "Mozilla/5.0 (compatible; Googlebot/2.1)"},
        {"User-Agent": "Mozilla/5.0 AppleWebKit/537.36 HeadlessChrome/140.0"},
        {"User-Agent": "curl/8.14"},
        {"User-Agent": ""},
        {"Sec-Purpose": "prefetch;prerender"},
        {"Sec-GPC": "1"},
        {"Sec-Fetch-Site": "cross-site"},
    ],
)
def test_who_does_not_count(view, headers, django_assert_num_queries):
    post = PostFactory()
    with django_assert_num_queries(0):
        view(post, headers)


def test_a_client_counts_once_a_day_for_an_item_however_many_visits_and_processes(
    view, monkeypatch
):
    post = PostFactory()
    for number in range(5):
        view(post, {"X-Forwarded-For": f"198.51.100.{number}"}, visit=f"invented {number}")
        view_counts.clear()
    assert Visit.objects.count() == 1
    view(post, address="192.0.2.2", visit="another")
    assert Visit.objects.count() == 2

    tomorrow = timezone.now() + timedelta(days=1)
    monkeypatch.setattr(timezone, "now", lambda: tomorrow)
    view(post)
    assert Visit.objects.count() == 3
    assert VisitSalt.objects.get().day == tomorrow.date()


def test_past_the_hourly_limit_a_client_costs_no_query(view, django_assert_num_queries):
    *allowed, extra = Post.objects.bulk_create(Post(pk=n) for n in range(1, 102))
    for post in allowed:
        view(post, visit=f"invented {post.pk}")
    cache.clear()
    with django_assert_num_queries(0):
        view(extra)
    view(extra, address="192.0.2.2")
    assert Visit.objects.count() == 101


def test_a_failing_database_is_logged_and_answered_as_usual(view, caplog):
    def refuse(*arguments):
        raise OperationalError("database is locked")

    post = PostFactory()
    with connection.execute_wrapper(refuse):
        view(post)
    assert "could not be recorded" in caplog.text


def test_the_tags_cost_no_query_and_are_the_same_for_everyone(render, django_assert_num_queries):
    source = '{% track_visit post %}{% recommended_from_visit "testapp.Post" %}'
    post, user = PostFactory(), UserFactory()
    with django_assert_num_queries(0):
        assert render(source, post=post) == render(source, user, post=post)
    for untracked in [PostFactory.build(), Category.objects.create()]:
        assert render("{% track_visit post %}", post=untracked) == ""


def list_url(render, options=""):
    html = render(f'{{% recommended_from_visit "testapp.Post" {options} %}}')
    return LexborHTMLParser(html).css_first("div").attributes["data-url"]


def test_a_list_follows_the_posted_history_and_skips_what_is_hidden(client, render, posts):
    def shown(*keys):
        response = client.post(list_url(render, "count=2 reasons=True"), {"key": keys})
        assert "no-store" in response["Cache-Control"]
        assert not response.cookies
        return response.text

    assert "“p0”" in shown("x", 987654, posts[0].pk)
    assert [a.text() for a in LexborHTMLParser(shown(posts[0].pk)).css("a")] == ["p1", "p2"]
    hide(posts[0])
    assert shown(posts[0].pk) == shown(987654) == shown()


def test_the_caller_cannot_choose_what_a_list_shows(client, render, posts):
    plain, with_reasons = list_url(render), list_url(render, "reasons=True")
    assert "“p0”" not in client.post(f"{plain}&reasons=1", {"key": posts[0].pk}).text
    forged = with_reasons.split("%3A")[0] + "%3A" + plain.split("%3A")[1]
    for url in [forged, reverse("jaccard_rec:visit_list")]:
        assert client.post(url, {"key": posts[0].pk}).status_code == 404


def test_a_list_is_in_the_language_of_its_page(client, render, posts):
    with translation.override("de"):
        url = list_url(render, "reasons=True")
    assert "Weil Sie „p0“ gelesen haben." in client.post(url, {"key": posts[0].pk}).text

from urllib.parse import parse_qs, urlsplit

import pytest
from django.contrib.messages import get_messages
from django.test import Client
from django.urls import reverse

from django_jaccard_rec.models import Dismissal, Favourite
from tests.factories import EVERY_KIND_OF_KEY, PostFactory, UserFactory
from tests.reading.helpers import hide
from tests.testapp.models import Category, Post


@pytest.fixture
def user(client):
    client.force_login(user := UserFactory())
    return user


def press(client, action, obj, headers=None, **data):
    data = {"model": obj._meta.label_lower, "key": obj.pk, "next": "/here/", **data}
    return client.post(reverse(f"jaccard_rec:{action}"), data, headers=headers)


@pytest.mark.parametrize("factory", EVERY_KIND_OF_KEY)
@pytest.mark.parametrize(("action", "table"), [("favourite", Favourite), ("dismiss", Dismissal)])
def test_pressing_twice_does_no_harm(client, user, factory, action, table):
    obj = factory()
    for name, rows in [(action, 1), (action, 1), (f"un{action}", 0), (f"un{action}", 0)]:
        assert press(client, name, obj).url == "/here/"
        assert table.objects.of_object(obj).filter(user=user).count() == rows


@pytest.mark.parametrize("factory", EVERY_KIND_OF_KEY)
def test_a_hidden_item_answers_as_a_missing_or_malformed_one(client, user, factory):
    hide(obj := factory())
    keys = [obj.pk, 987654, "", "x", "9" * 30, "-" + "9" * 5000, "a\x00", "1.5", "😀"]
    responses = [press(client, "favourite", obj, key=key) for key in keys]
    responses += [press(client, "favourite", factory(), model=m) for m in ("", "a.b.c", "a.b")]
    responses += [press(client, "dismiss", o) for o in (user, Category.objects.create())]
    assert {(r.status_code, r.content) for r in responses} == {(404, responses[0].content)}
    assert not Favourite.objects.exists()


def test_a_plain_form_for_a_vanished_item_goes_back_to_its_page(client):
    hide(post := PostFactory())
    resume = after_login(press(client, "favourite", post))
    client.force_login(UserFactory())
    for send in [client.get, lambda _: press(client, "favourite", post, {"Accept": "text/html"})]:
        response = send(resume)
        assert response.url == "/here/"
        assert list(map(str, get_messages(response.wsgi_request))) == [
            "This is no longer available."
        ]
        del client.cookies["messages"]
    assert not Favourite.objects.exists()


def test_a_sites_own_favourites_cannot_be_written(client, user, declare):
    declare(Post, favourites="likes__user")
    assert press(client, "favourite", PostFactory()).status_code == 404
    assert press(client, "dismiss", PostFactory()).status_code == 302


@pytest.mark.parametrize(
    "url", ["https://example.org/", "//example.org", "/\\example.org", "javascript:alert(1)", ""]
)
def test_the_redirect_stays_on_the_site(client, user, url):
    assert press(client, "favourite", PostFactory(), next=url).url == "/"


def after_login(response):
    url = urlsplit(response.url)
    assert url.path == "/login/"
    return parse_qs(url.query)["next"][0]


def test_the_press_that_led_to_logging_in_is_completed_once(client, settings):
    settings.MIDDLEWARE = [
        *settings.MIDDLEWARE,
        "django.contrib.auth.middleware.LoginRequiredMiddleware",
    ]
    first, second = PostFactory.create_batch(2)
    resume = after_login(press(client, "favourite", first))
    press(client, "favourite", second)  # In another tab, and abandoned.
    assert client.get(resume).url == "/here/"
    assert not Favourite.objects.exists()

    client.force_login(UserFactory())
    assert client.get(resume).url == "/here/"
    assert Favourite.objects.get().key == first.pk
    press(client, "unfavourite", first)
    assert client.get(resume).url == "/here/"
    assert not Favourite.objects.exists()


def test_a_link_cannot_press_a_button_for_someone_else(client, user):
    resume = after_login(press(Client(), "favourite", PostFactory()))
    assert client.get(resume).url == "/here/"
    assert not Favourite.objects.exists()
    assert client.get(reverse("jaccard_rec:resume"), {"next": "//example.org"}).url == "/"


@pytest.mark.parametrize(
    ("headers", "status"),
    [
        ({}, 403),
        ({"Origin": "null"}, 403),
        ({"Origin": "http://example.org"}, 403),
        ({"Sec-Fetch-Site": "same-site", "Origin": "http://testserver"}, 403),
        ({"Sec-Fetch-Site": "cross-site"}, 403),
        ({"Sec-Fetch-Site": "same-origin"}, 302),
        ({"Origin": "http://testserver"}, 302),
    ],
)
def test_a_press_without_a_valid_token_must_come_from_the_sites_own_page(settings, headers, status):
    settings.MIDDLEWARE = [name for name in settings.MIDDLEWARE if "csrf" not in name]
    client = Client(enforce_csrf_checks=True)
    client.force_login(UserFactory())
    assert press(client, "favourite", PostFactory(), headers).status_code == status
    assert Favourite.objects.exists() == (status == 302)


def test_a_token_is_enough_and_only_posts_are_accepted():
    client = Client(enforce_csrf_checks=True)
    client.force_login(UserFactory())
    client.cookies["csrftoken"] = token = "a" * 32
    assert press(client, "favourite", PostFactory(), csrfmiddlewaretoken=token).status_code == 302
    assert client.get(reverse("jaccard_rec:favourite")).status_code == 405


def test_the_state_of_buttons_is_the_readers_own_and_never_cached(client, user):
    press(client, "favourite", post := PostFactory())
    url = reverse("jaccard_rec:favourite_state", query={"model": "testapp.post"})
    assert client.get(url).json() == {"keys": [str(post.pk)]}
    assert "no-store" in client.get(url)["Cache-Control"]
    assert Client().get(url).json() == {"keys": []}
    assert client.get(f"{url}x").status_code == 404

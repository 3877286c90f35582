import shutil

import pytest
from django.http import HttpResponse
from django.template import engines
from django.test import Client
from django.urls import include, path, reverse
from playwright.sync_api import expect, sync_playwright

from django_jaccard_rec.models import Dismissal, Favourite
from tests.factories import EVERY_KIND_OF_KEY, PostFactory, UserFactory
from tests.reading.helpers import hide
from tests.testapp.models import Category, Post

PAGE = """{% load jaccard_rec %}<!doctype html><title>Post</title>
{% favourite_button post %}{% favourite_button post %}{% dismiss_button post %}"""


def page_view(request):
    html = engines["django"].from_string(PAGE).render({"post": Post.objects.get()}, request)
    return HttpResponse(html, headers={"Content-Security-Policy": "default-src 'self'"})


urlpatterns = [
    path("page/", page_view),
    path("login/", lambda request: HttpResponse("Log in")),
    path("recommendations/", include("django_jaccard_rec.urls")),
]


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


def test_a_sites_own_favourites_cannot_be_written(client, user, declare):
    declare(Post, favourites="likes__user")
    assert press(client, "favourite", PostFactory()).status_code == 404
    assert press(client, "dismiss", PostFactory()).status_code == 302


@pytest.mark.parametrize(
    "url", ["https://example.org/", "//example.org", "/\\example.org", "javascript:alert(1)", ""]
)
def test_the_redirect_stays_on_the_site(client, user, url):
    assert press(client, "favourite", PostFactory(), next=url).url == "/"


def test_an_anonymous_visitor_logs_in_and_comes_back_to_the_page(client, settings):
    settings.MIDDLEWARE = [
        *settings.MIDDLEWARE,
        "django.contrib.auth.middleware.LoginRequiredMiddleware",
    ]
    assert press(client, "favourite", PostFactory()).url == "/login/?next=/here/"


def test_only_posts_with_a_token_are_accepted(settings):
    settings.MIDDLEWARE = [name for name in settings.MIDDLEWARE if "csrf" not in name]
    client = Client(enforce_csrf_checks=True)
    client.force_login(UserFactory())
    assert press(client, "favourite", PostFactory()).status_code == 403
    assert client.get(reverse("jaccard_rec:favourite")).status_code == 405


@pytest.mark.urls(__name__)
def test_in_a_browser(live_server, client, user, settings):
    PostFactory(title="Tea")
    session = {"name": settings.SESSION_COOKIE_NAME, "value": client.session.session_key}
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))

        def visit(*, logged_in=True, **options):
            context = browser.new_context(**options)
            if logged_in:
                context.add_cookies([{**session, "url": live_server.url}])
            page = context.new_page()
            page.goto(f"{live_server.url}/page/")
            return page, page.get_by_role("button", name="Favourite: Tea")

        page, buttons = visit()
        for pressed, text in [("true", "★"), ("false", "☆"), ("true", "★")]:
            buttons.first.press("Enter")
            expect(buttons.last).to_have_attribute("aria-pressed", pressed)
            expect(buttons.first).to_have_text(f"{text} Favourite", use_inner_text=True)
            expect(buttons.first).to_be_focused()
        page.get_by_role("button", name="Not interested: Tea", pressed=False).click()
        expect(page.get_by_role("button", pressed=True)).to_have_count(3)

        page, buttons = visit(java_script_enabled=False)
        buttons.first.click()
        expect(buttons.last).to_have_attribute("aria-pressed", "false")

        page, buttons = visit(logged_in=False)
        buttons.first.click()
        expect(page).to_have_url(f"{live_server.url}/login/?next=/page/")
        browser.close()
    assert (Favourite.objects.count(), Dismissal.objects.count()) == (0, 1)

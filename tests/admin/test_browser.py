import shutil

import pytest
from playwright.sync_api import expect, sync_playwright

from django_jaccard_rec.models import Run
from django_jaccard_rec.shortcuts import related_items
from tests.admin.pages import INDEX, RUNS, scores_url
from tests.factories import PostFactory, UserFactory
from tests.reading.helpers import favourites, recompute, tagged


@pytest.fixture
def post(live_server, settings):
    settings.MIDDLEWARE = [*settings.MIDDLEWARE, "tests.admin.tag_site.strict_policy"]
    post, other = tagged("a", title="Bread"), tagged("a", title="W" * 100)
    PostFactory(title="<b>Jam</b>")
    post.fan = favourites(UserFactory(), post)
    favourites(UserFactory(), post, other)
    recompute()
    return post


@pytest.fixture
def session(admin_client, live_server):
    return {"name": "sessionid", "value": admin_client.session.session_key, "url": live_server.url}


def open_page(playwright, session, **options):
    browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
    page = browser.new_page(base_url=session["url"], **options)
    page.context.add_cookies([session])
    return page


def test_unsaved_edits_outlive_the_panels_buttons(post, session):
    with sync_playwright() as playwright:
        page = open_page(playwright, session)
        page.goto(f"/desk/testapp/post/{post.pk}/change/")
        page.get_by_label("Title:").fill("Rye bread")
        page.get_by_role("button", name="Block: W").click()
        expect(page.get_by_role("button", name="Undo: W")).to_be_focused()
        page.get_by_label("Pin or block another").fill("jam")
        page.keyboard.press("Enter")
        page.get_by_role("button", name="Pin: <b>Jam</b>").click()
        expect(page.get_by_role("status")).to_have_text("Pinned “<b>Jam</b>”.")
        expect(page.locator(".rec-panel a:not([target=_blank])")).to_have_count(0)

        page.context.clear_cookies(name="sessionid")
        page.get_by_role("button", name="Undo: W").click()
        expect(page.get_by_role("status")).to_contain_text("did not go through")
        page.context.add_cookies([session])
        page.get_by_role("button", name="Save", exact=True).click()
        page.wait_for_url("**/post/")
    post.refresh_from_db()
    assert post.title == "Rye bread"
    assert [item.title for item in related_items(post)] == ["<b>Jam</b>"]


def test_without_script_the_buttons_open_another_tab(post, session):
    with sync_playwright() as playwright:
        page = open_page(playwright, session, java_script_enabled=False)
        page.goto(f"/desk/testapp/post/{post.pk}/change/")
        page.get_by_label("Title:").fill("Rye bread")
        with page.context.expect_page() as opened:
            page.get_by_role("button", name="Block: W").click()
        expect(opened.value.get_by_role("button", name="Undo: W")).to_be_visible()
        expect(page.get_by_label("Title:")).to_have_value("Rye bread")


def test_pages_fit_a_phone_under_a_strict_policy(post, session):
    paths = [INDEX, f"{INDEX}?model=testapp.post", scores_url(post), scores_url(post.fan), RUNS]
    paths += [f"{RUNS}{Run.objects.get().pk}/change/", f"/desk/testapp/post/{post.pk}/change/"]
    problems = []
    with sync_playwright() as playwright:
        page = open_page(playwright, session, viewport={"width": 320, "height": 640})
        page.on("pageerror", lambda error: problems.append(error))
        page.on("console", lambda line: "Policy" in line.text and problems.append(line.text))
        for path in paths:
            assert page.goto(path).ok
            assert page.evaluate("document.documentElement.scrollWidth") == 320, path
    assert problems == []

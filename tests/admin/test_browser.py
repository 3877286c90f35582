import time

import pytest
from django.contrib.auth.models import User
from playwright.sync_api import expect

from django_jaccard_rec.models import Override, Run
from django_jaccard_rec.shortcuts import related_items
from tests.admin.pages import INDEX, RUNS, scores_url
from tests.browsers import in_both_browsers
from tests.factories import PostFactory, UserFactory
from tests.reading.helpers import favourites, recompute, tagged


def strict_policy(get_response):
    def middleware(request):
        response = get_response(request)
        response["Content-Security-Policy"] = "default-src 'self'"
        return response

    return middleware


@pytest.fixture
def post(live_server, settings):
    settings.MIDDLEWARE = [*settings.MIDDLEWARE, f"{__name__}.strict_policy"]
    post, *others = (tagged("a", title=title) for title in ["Bread", "A", "B", "C", "W" * 100])
    PostFactory(title="<b>Jam</b>")
    post.fan = favourites(UserFactory(), post)
    for user in UserFactory.create_batch(3):
        favourites(user, post, others[0])
    recompute()
    return post


def button(page, name):
    return page.get_by_role("button", name=name).first


def titles(post):
    return [item.title[:3] for item in related_items(post)]


@in_both_browsers
def test_unsaved_edits_outlive_the_panels_buttons(post, open_page, admin_client):
    page = open_page(f"/desk/testapp/post/{post.pk}/change/", admin_client)
    page.get_by_label("Title:").fill("Rye bread")
    button(page, "Block: W").click()
    expect(button(page, "Undo: W")).to_be_focused()
    page.get_by_label("Pin or block another").fill("jam")
    page.keyboard.press("Enter")
    button(page, "Pin: <b>Jam</b>").click()
    expect(page.locator(".rec-status")).to_have_text("Pinned “<b>Jam</b>”.")
    expect(page.locator(".rec-found .rec-state")).to_have_text("pinned")
    expect(page.locator(".rec-found button")).to_be_focused()
    expect(page.locator(".rec-panel a:not([target=_blank])")).to_have_count(0)
    page.get_by_role("button", name="Save", exact=True).click()
    page.wait_for_url("**/post/")
    post.refresh_from_db()
    assert (post.title, titles(post)) == ("Rye bread", ["<b>", "A", "B", "C"])


@pytest.mark.parametrize("action", ["Pin", "Block"])
def test_a_double_click_is_one_press(post, open_page, editor, action):
    page = open_page(scores_url(post), editor)
    button(page, f"{action}: C").hover()
    for count in [1, 2]:
        page.mouse.down(click_count=count)
        page.mouse.up(click_count=count)
        # The second click comes when the rows have moved.
        expect(button(page, "Undo: C")).to_be_visible()
    expect(page.locator("[aria-busy]")).to_have_count(0)
    assert [each.get_action_display()[:3] for each in Override.objects.all()] == [
        action.lower()[:3]
    ]


def test_presses_made_while_one_is_loading_are_all_carried_out(post, open_page, editor):
    page, held = open_page(scores_url(post), editor), []
    page.route("**/score/**", lambda route: held.append(route), times=1)
    for name in ["Pin: C", "Block: A", "Pin: B"]:
        button(page, name).click()
    expect(page.locator(".rec-pressed")).to_have_count(3)
    held[0].continue_()
    expect(page.locator(".rec-status")).to_have_text("Pinned “C”. Blocked “A”. Pinned “B”.")
    assert titles(post) == ["C", "B", "WWW"]


def test_each_failure_is_told_by_its_cause(post, open_page, editor):
    page = open_page(scores_url(post), editor)
    user, cookies = User.objects.get(is_staff=True), page.context.cookies()

    def told(text, name="Block: A"):
        time.sleep(0.5)  # Or it would be a double click.
        button(page, name).click()
        expect(page.locator(".rec-status")).to_contain_text(text)

    # One route throughout: Playwright ends a used-up one later, and may take the next with it.
    answers = [lambda route: route.abort(), lambda route: route.fulfill(status=502)]
    page.route("**/score/**", lambda route: answers.pop(0)(route) if answers else route.continue_())
    told("Check your connection")
    told("The server had an error")
    page.context.clear_cookies()
    told("you have been logged out")
    assert not Override.objects.exists()
    # Logged in again, with another CSRF token than the page has.
    page.context.add_cookies([cookie for cookie in cookies if cookie["name"] == "sessionid"])
    told("Blocked “A”.")
    user.user_permissions.remove(user.user_permissions.get(codename="change_override"))
    told("you do not have permission", "Block: B")
    user.is_superuser = True
    user.save()
    post.delete()
    told("was deleted", "Block: B")


def test_without_script_the_buttons_open_another_tab(post, open_page, admin_client):
    url = f"/desk/testapp/post/{post.pk}/change/"
    page = open_page(url, admin_client, java_script_enabled=False)
    page.get_by_label("Title:").fill("Rye bread")
    with page.context.expect_page() as opened:
        button(page, "Block: W").click()
    expect(button(opened.value, "Undo: W")).to_be_visible()
    expect(page.get_by_label("Title:")).to_have_value("Rye bread")


def test_pages_fit_a_phone_under_a_strict_policy(post, open_page, admin_client):
    paths = [f"{INDEX}?model=testapp.post", scores_url(post), scores_url(post.fan), RUNS, INDEX]
    paths += [f"{RUNS}{Run.objects.get().pk}/change/", f"/desk/testapp/post/{post.pk}/change/"]
    page = open_page(INDEX, admin_client, viewport={"width": 320, "height": 640})
    for path in paths:
        assert page.goto(path).ok
        assert page.evaluate("document.documentElement.scrollWidth") == 320, path

import pytest
from playwright.sync_api import expect

from django_jaccard_rec.models import Dismissal, Favourite
from tests.browsers import go_back, in_both_browsers
from tests.factories import PostFactory, UserFactory
from tests.reading.helpers import hide

pytestmark = pytest.mark.urls("tests.views.site")

with_and_without_script = pytest.mark.parametrize("script", [True, False], ids=["script", "plain"])


@pytest.fixture(autouse=True)
def post(client, transactional_db):
    client.force_login(UserFactory())
    return PostFactory(pk=1, title="Tea")


def star(page):
    return page.get_by_role("button", name="Favourite: Tea").first


def expect_pressed(page, count):
    expect(page.get_by_role("button", pressed=True)).to_have_count(count)


def test_twin_buttons_change_together_and_keep_the_focus(open_page, client):
    page = open_page("/buttons/1/", client)
    for pressed, text in [(2, "★"), (0, "☆"), (2, "★")]:
        star(page).press("Enter")
        expect_pressed(page, pressed)
        expect(star(page)).to_have_text(f"{text} Favourite", use_inner_text=True)
        expect(star(page)).to_be_focused()
    page.get_by_role("button", name="Not interested: Tea").click()
    expect_pressed(page, 3)
    assert (Favourite.objects.count(), Dismissal.objects.count()) == (1, 1)


def test_a_double_click_is_one_press_even_if_the_answer_comes_between(open_page, client):
    page = open_page("/buttons/1/", client)
    star(page).click()
    expect_pressed(page, 2)
    page.mouse.down(click_count=2)
    page.mouse.up(click_count=2)
    page.get_by_role("button", name="Not interested: Tea").click()
    expect_pressed(page, 3)
    assert Favourite.objects.exists()


@with_and_without_script
def test_logging_in_completes_the_press_and_a_second_tab_still_works(open_page, script):
    first = open_page("/long/1/", java_script_enabled=script)
    second = first.context.new_page()
    second.goto("/long/1/")
    star(first).click()
    expect_pressed(first, 2)
    expect(star(first)).to_be_in_viewport()

    second.get_by_role("button", name="Not interested: Tea").click()
    pressed = second.get_by_role("button", name="Not interested: Tea", pressed=True)
    expect(pressed).to_be_in_viewport()
    assert (Favourite.objects.count(), Dismissal.objects.count()) == (1, 1)


@in_both_browsers
def test_back_shows_what_was_pressed_since(open_page, client):
    page = open_page("/buttons/1/", client)
    page.goto("/long/1/")
    star(page).click()
    expect_pressed(page, 2)
    go_back(page)
    expect_pressed(page, 2)

    # Many more pages push this one out of memory, so that Back gets its old HTML.
    star(page).click()
    expect_pressed(page, 0)
    page.reload()
    star(page).click()
    expect_pressed(page, 2)
    page.evaluate("window.isKept = true")
    for number in range(10):
        page.goto(f"/long/1/?{number}")
    go_back(page, steps=10)
    assert page.evaluate("window.isKept") is None
    expect_pressed(page, 2)


def test_a_failed_press_says_so_and_leaves_the_page(open_page, client, post):
    page = open_page("/buttons/1/", client)
    status = page.get_by_role("status").first
    # One route throughout: Playwright ends a used-up one later, and may take the next with it.
    answers = [lambda route: route.abort(), lambda route: route.fulfill(status=500, body="Oh")]
    page.route(
        "**/favourite/", lambda route: answers.pop(0)(route) if answers else route.continue_()
    )
    for _ in range(len(answers)):
        with page.expect_request("**/favourite/"):
            star(page).click()
        expect(status).to_have_text("Not saved. Please try again.")
        expect_pressed(page, 0)
    star(page).click()
    expect_pressed(page, 2)
    expect(status).to_be_empty()

    hide(post)
    star(page).click()
    expect(status).to_have_text("This is no longer available.")
    expect(page.get_by_role("heading")).to_have_text("Tea")

import pytest
from playwright.sync_api import expect

from blog.models import Post
from tests.browsers import AS_A_PERSON

PUNCTURE = "Mending a bike puncture at the roadside"

with_and_without_script = pytest.mark.parametrize("script", [True, False], ids=["script", "plain"])


def press(page, name, *, script):
    """Press a button. Only without JavaScript may that load a page."""
    loads = []
    page.on("framenavigated", lambda frame: loads.append(frame.url))
    button = page.get_by_role("button", name=name, exact=True)
    if script:
        button.click()
        expect(button).to_have_attribute("aria-pressed", "true")
        assert loads == []
    else:
        address = page.url
        with page.expect_navigation():
            button.click()
        assert [url.partition("#")[0] for url in loads] == [address]


def open_for_you(page):
    page.get_by_role("navigation").get_by_role("link", name="For you").click()
    expect(page.get_by_role("heading", level=1)).to_have_text("For you")
    return page.get_by_role("article")


@with_and_without_script
def test_a_favourite_changes_for_you_and_a_dismissal_can_be_undone(log_in, script):
    page = log_in(java_script_enabled=script)
    open_for_you(page)
    expect(page.get_by_role("heading", name="Popular with readers")).to_be_visible()

    page.goto("/tags/bike-repair/")
    press(page, f"Favourite: {PUNCTURE}", script=script)
    expect(page.get_by_role("button", pressed=True)).to_have_count(1)

    cards = open_for_you(page)
    expect(cards.first).to_contain_text(f"Because you favourited “{PUNCTURE}”.")
    expect(cards.first.get_by_role("link", name="cycling", exact=True)).to_be_visible()
    expect(cards.get_by_role("heading", name=PUNCTURE)).to_have_count(0)

    first, second, *_ = cards.get_by_role("heading").all_inner_texts()
    press(page, f"Not interested: {first}", script=script)
    page.reload()
    expect(cards.get_by_role("heading").first).to_have_text(second)
    expect(cards.get_by_role("heading", name=first)).to_have_count(0)

    page.get_by_role("link", name="Not interested").click()
    with page.expect_response("**/undismiss/"):
        page.get_by_role("button", name=f"Not interested: {first}", pressed=True).click()
    expect(page.get_by_role("button", pressed=True)).to_have_count(0)
    expect(open_for_you(page).get_by_role("heading").first).to_have_text(first)


def test_an_anonymous_visitor_sees_what_is_trending_and_gets_a_list_of_their_own(open_page, demo):
    page, stranger = (open_page("/", **AS_A_PERSON) for _ in range(2))
    trending = page.get_by_role("complementary", name="Trending this week").get_by_role("link")
    expect(trending).to_have_count(4)
    with page.expect_response("**/visit/"):
        trending.first.click()
    open_for_you(page)
    cards = page.get_by_role("region", name="Read next").get_by_role("article")
    expect(cards).to_have_count(6)
    expect(cards.first).to_contain_text("Because you read “Your first sourdough loaf”.")
    suggested = Post.objects.filter(title__in=cards.get_by_role("heading").all_inner_texts())
    assert suggested.filter(tags__name__in=["bread", "sourdough"]).distinct().count() >= 5

    expect(open_for_you(stranger)).to_have_count(6)
    expect(stranger.get_by_text("Because you read")).to_have_count(0)


def test_the_first_tab_stop_skips_to_the_content(open_page, demo):
    page = open_page("/posts/1/")
    page.keyboard.press("Tab")
    expect(page.get_by_role("link", name="Skip to content")).to_be_in_viewport()
    page.keyboard.press("Enter")
    expect(page.get_by_role("main")).to_be_focused()


def test_an_editor_adds_tags_with_autocomplete(log_in):
    page = log_in()
    page.goto("/admin/blog/post/?q=puncture")
    page.get_by_role("link", name=PUNCTURE).click()
    tags = page.get_by_role("combobox", name="Tags")
    tags.press_sequentially("inner tubes, troub")
    page.get_by_role("option", name="troubleshooting").click()
    page.get_by_role("button", name="Save", exact=True).click()
    expect(page.get_by_text("was changed successfully")).to_be_visible()

    page.goto("/tags/inner-tubes/")
    shown = page.get_by_role("list", name="Tags").get_by_role("link")
    expect(shown).to_have_text(
        ["beginners", "bike repair", "cycling", "inner tubes", "troubleshooting"]
    )


def test_an_editor_pins_a_post_in_the_admin(log_in):
    page = log_in()
    page.goto("/admin/blog/post/30/change/")
    page.get_by_label("Pin or block another").fill("puncture")
    page.get_by_role("button", name="Find").click()
    page.get_by_role("button", name=f"Pin: {PUNCTURE}").click()
    expect(page.get_by_text(f"Pinned “{PUNCTURE}”.")).to_be_visible()

    page.goto("/posts/30/")
    related = page.get_by_role("complementary", name="Related").get_by_role("link")
    expect(related.first).to_have_text(PUNCTURE)


def test_pages_fit_a_phone_and_a_finger(log_in):
    page = log_in(viewport={"width": 320, "height": 640})
    for path in ["/", "/posts/1/", "/tags/", "/for-you/", "/login/"]:
        page.goto(path)
        assert page.evaluate("document.documentElement.scrollWidth") == 320, path
        # A link within a sentence has the height of its line.
        targets = page.locator("a:not(p a), button, input:visible")
        sizes = targets.evaluate_all(
            "all => all.map(e => [e.offsetWidth, e.offsetHeight, e.outerHTML])"
        )
        assert [html for width, height, html in sizes if min(width, height) < 44] == [], path


def test_without_a_script_a_press_on_a_withdrawn_post_comes_back_and_says_so(log_in):
    page = log_in(java_script_enabled=False)
    page.goto("/")
    form = page.locator(".jaccard-rec-favourite").last
    Post.objects.filter(pk=form.locator("[name=key]").input_value()).update(published_at=None)
    with page.expect_navigation():
        form.get_by_role("button").click()
    expect(page.get_by_role("article")).to_have_count(12)
    expect(page.get_by_role("alert")).to_have_text("This is no longer available.")
    expect(page.get_by_role("alert")).to_be_in_viewport()

import pytest
from playwright.sync_api import expect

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
        assert loads == [address]


def open_for_you(page):
    page.get_by_role("navigation").get_by_role("link", name="For you").click()
    expect(page.get_by_role("heading", level=1)).to_have_text("For you")
    return page.get_by_role("article")


@with_and_without_script
def test_a_favourite_changes_for_you_and_a_dismissal_removes_from_it(log_in, script):
    page = log_in(java_script_enabled=script)
    expect(open_for_you(page).first).to_contain_text("Popular with readers.")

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


def test_an_editor_adds_tags_with_autocomplete(log_in):
    page = log_in()
    page.goto("/admin/blog/post/?q=puncture")
    page.get_by_role("link", name=PUNCTURE).click()
    tags = page.get_by_role("combobox", name="Tags")
    expect(tags).to_have_value("beginners, bike repair, cycling")

    tags.fill("cycling, inner tubes, troub")
    page.get_by_role("option", name="troubleshooting").click()
    page.get_by_role("button", name="Save", exact=True).click()
    expect(page.get_by_text("was changed successfully")).to_be_visible()

    page.goto("/tags/inner-tubes/")
    shown = page.get_by_role("list", name="Tags").get_by_role("link")
    expect(shown).to_have_text(["cycling", "inner tubes", "troubleshooting"])


def test_an_editor_pins_a_post_in_the_admin(log_in):
    page = log_in()
    page.goto("/admin/blog/post/30/change/")
    page.get_by_label("Pin or block another").fill("puncture")
    page.get_by_role("button", name="Find").click()
    page.get_by_role("button", name=f"Pin: {PUNCTURE}").click()
    expect(page.get_by_role("status")).to_have_text(f"Pinned “{PUNCTURE}”.")

    page.goto("/posts/30/")
    related = page.get_by_role("complementary", name="Related").get_by_role("link")
    expect(related.first).to_have_text(PUNCTURE)


def test_pages_fit_a_phone(log_in):
    page = log_in(viewport={"width": 320, "height": 640})
    for path in ["/", "/posts/1/", "/tags/", "/for-you/", "/login/"]:
        page.goto(path)
        assert page.evaluate("document.documentElement.scrollWidth") == 320, path

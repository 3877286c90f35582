import pytest
from playwright.sync_api import expect

from django_jaccard_rec.models import Tag
from django_jaccard_rec.tags import format_tags
from tests.browsers import *  # noqa: F403
from tests.browsers import go_back, in_both_browsers
from tests.factories import PostFactory
from tests.testapp.models import Post
from tests.text.test_tag_names import CASES

pytestmark = pytest.mark.urls("tests.admin.tag_site")
ADD = "/office/testapp/post/add/"


@pytest.fixture(autouse=True)
def _strict_policy(settings):
    settings.MIDDLEWARE = [*settings.MIDDLEWARE, "tests.admin.tag_site.strict_policy"]


def tokens(page):
    return page.locator(".jaccard-rec-edit")


def save(page):
    with page.expect_navigation():
        page.click("[name=_save]")
    return set(Post.objects.latest("pk").tags.names())


def paste(page, text):
    page.evaluate(
        "document.body.append(Object.assign(document.createElement('textarea'), {id: 'c'}))"
    )
    page.fill("#c", text)
    for keys in ["Control+a", "Control+c"]:
        page.press("#c", keys)
    page.evaluate("document.getElementById('c').remove()")
    page.press("#id_tags", "Control+v")


@in_both_browsers
def test_pasting_and_going_back(open_page, admin_client):
    for path in [ADD, "/public/"]:
        page = open_page(path, admin_client)
        page.fill("#id_title", "Loaf")
        for text in ["bread\nrye\nbaking", "oven\tflour\n", "#crust #C#", "1,000 miles"]:
            paste(page, text)
        names = ["bread", "rye", "baking", "oven", "flour", "crust", "C#", "1,000 miles"]
        expect(tokens(page)).to_have_text(names[:-1])
        with page.expect_navigation():
            page.get_by_role("link", name="Home").click()
        go_back(page)
        # Firefox restores no field of a page that may not be stored, as the admin's may not.
        if path == ADD and not page.input_value("#id_title"):
            expect(tokens(page)).to_have_count(0)
        else:
            expect(tokens(page)).to_contain_text(names[:-1])
            assert save(page) == set(names)


def test_the_script_reads_and_writes_as_the_server_does(open_page):
    page = open_page("/public/")
    for text, names in CASES:
        assert page.evaluate("text => jaccardRecTagNames.split(text).names", text) == names
        assert page.evaluate("names => jaccardRecTagNames.format(names)", names) == format_tags(
            names
        )
    page.click("[name=_save]")
    expect(page.locator("#id_tags:invalid")).to_be_focused()
    page.keyboard.type('a, 1,000 miles, 2019,2020;"b, c",1,5 kg,#d #e\nA,"f, g')
    names = ["a", "1,000 miles", "2019", "2020", "b, c", "1,5 kg", "d", "e"]
    expect(tokens(page)).to_have_text(names)
    assert save(page) == {*names, "f, g"}


def test_picking_suggestions(open_page, admin_client):
    known = ["Paris, Texas", "Django", "django, REST", "<img src=x>", "party", "rye bread"]
    Tag.objects.bulk_create(Tag(name=name) for name in known)
    page = open_page(ADD, admin_client)
    entry, options = page.get_by_role("combobox", name="Tags"), page.get_by_role("option")

    def type_until_suggested(text, *keys):
        entry.press_sequentially(text)
        expect(options.first).to_be_visible()
        for key in keys:
            entry.press(key)

    button = page.locator("[name=_save]").bounding_box()
    type_until_suggested('"Paris, Tex')
    expect(options).to_have_text(["Paris, Texas", "New tag “Paris, Tex”"])
    listed = page.get_by_role("listbox").bounding_box()
    assert listed["y"] + listed["height"] < button["y"]
    assert page.locator("[name=_save]").bounding_box() == button
    options.first.click()
    type_until_suggested("DJ", "ArrowDown", "Enter")
    type_until_suggested("dj", "Tab")
    type_until_suggested("im", "ArrowDown", "Enter")
    type_until_suggested("art", "Enter")
    type_until_suggested("rye", "Escape", "Enter")
    names = ["Paris, Texas", "django, REST", "Django", "<img src=x>", "art", "rye"]
    expect(tokens(page)).to_have_text(names)
    assert save(page) == set(names)


def test_editing_and_removing_tokens(open_page, admin_client):
    post = PostFactory()
    post.tags.add("a", "b", "london", "zz")
    page = open_page(f"/office/testapp/post/{post.pk}/change/", admin_client)
    page.get_by_role("button", name="Remove “a”").dblclick()
    page.keyboard.type("London\n")
    expect(page.get_by_role("status")).to_contain_text("“london” is already there")
    page.get_by_role("button", name="Edit “london”").click()
    page.keyboard.press("Home")
    page.keyboard.press("Delete")
    page.keyboard.type("L\n" + "x" * 201)
    save(page)
    expect(page.locator(".errorlist")).to_contain_text("too long")
    page.press("#id_tags", "Backspace")
    page.fill("#id_tags", "")
    assert save(page) == {"b", "London", "zz"}


def test_inlines(open_page, admin_client):
    Tag.objects.create(name="django, REST")
    page = open_page("/office/testapp/category/add/", admin_client)
    for _ in range(2):
        page.get_by_text("Add another Post").click()
    page.locator(".inline-deletelink").first.click()
    page.get_by_role("combobox", name="Tags").press_sequentially("new,rest")
    page.get_by_role("option", name="django, REST").click()
    assert save(page) == {"django, REST", "new"}


def test_without_javascript(open_page, admin_client):
    page = open_page(ADD, admin_client, java_script_enabled=False)
    page.get_by_role("textbox", name="Tags").fill("bread\nrye\tbaking")
    assert save(page) == {"bread", "rye", "baking"}


def test_deleting_all_of_many_unused_tags(open_page, admin_client):
    PostFactory().tags.add("used")
    Tag.objects.bulk_create(Tag(name=f"tag {n}") for n in range(1200))
    page = open_page("/office/jaccard_rec/tag/", admin_client)
    with page.expect_navigation():
        page.get_by_role("link", name="Unused").click()
    page.check("#action-toggle")
    page.get_by_text("Select all 1200 tags").click()
    page.select_option("[name=action]", "delete_selected")
    page.click("[name=index]")
    expect(page.get_by_text("…and 1100 more")).to_be_visible()
    PostFactory().tags.add("tag 7")
    Tag.objects.create(name="newer")
    page.get_by_role("button", name="Yes, I’m sure").click()
    expect(page.get_by_text("Successfully deleted 1199 tags")).to_be_visible()
    assert {tag.name for tag in Tag.objects.all()} == {"used", "tag 7", "newer"}

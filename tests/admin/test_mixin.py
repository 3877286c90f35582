import pytest
from django.contrib.admin import AdminSite

from django_jaccard_rec.forms import TaggedModelForm
from django_jaccard_rec.shortcuts import related_items
from tests.admin.pages import RELATED, parse, rows, texts
from tests.admin.site import PanelAdmin, PostAdmin
from tests.factories import PageFactory, UserFactory
from tests.reading.helpers import recompute, tagged
from tests.testapp.models import Category, Page, Post, Review


@pytest.fixture
def post():
    post, _ = tagged("a"), tagged("a", title="Other")
    recompute()
    return post


@pytest.mark.parametrize("site", ["desk", "bare"])
def test_the_panel_follows_the_form_and_stays_on_its_own_site(admin_client, post, site):
    page = parse(admin_client.get(f"/{site}/testapp/post/{post.pk}/change/"))
    assert rows(page) == [("1", "Other")]
    assert not page.css("#post_form .rec-panel")
    for node in page.css(".rec-panel a, .rec-panel form"):
        assert node.attributes.get("href", node.attributes.get("action")).startswith(f"/{site}/")
        assert node.attributes["target"] == "_blank"
    form = page.css_first(".rec-buttons").attributes
    admin_client.post(form["action"], {"list": RELATED, "do": "block", "item": form["data-item"]})
    assert related_items(post) == []


def test_the_user_admin_shows_a_users_lists(admin_client):
    page = parse(admin_client.get(f"/desk/auth/user/{UserFactory().pk}/change/"))
    assert {"Recommended posts", "Users who like the same posts"} <= {*texts(page, ".rec-list h2")}


def test_no_panel_when_adding_in_a_popup_or_without_permission(admin_client, staff, post):
    url = f"/desk/testapp/post/{post.pk}/change/"
    for response in [
        admin_client.get("/desk/testapp/post/add/"),
        admin_client.get("/desk/auth/user/add/"),
        admin_client.get(f"{url}?_popup=1"),
        staff("change_post").get(url),
    ]:
        assert not parse(response).css(".rec-panel")


def test_a_rejected_form_keeps_the_saved_objects_panel(admin_client):
    page, _ = tagged("a", PageFactory), tagged("a", PageFactory, title="Other")
    recompute(Page)
    data = {"slug": "new", "title": "x" * 301}
    shown = parse(admin_client.post(f"/desk/testapp/page/{page.pk}/change/", data))
    assert shown.css(".errornote")
    assert rows(shown) == [("1", "Other")]


def test_the_sites_own_template_is_kept(admin_client, post, monkeypatch, settings, tmp_path):
    (tmp_path / "own.html").write_text(
        '{% extends "admin/change_form.html" %}{% block form_top %}<mark>Own</mark>{% endblock %}'
    )
    settings.TEMPLATES = [{**settings.TEMPLATES[0], "DIRS": [tmp_path]}]
    monkeypatch.setattr(PostAdmin, "change_form_template", "own.html")
    page = parse(admin_client.get(f"/desk/testapp/post/{post.pk}/change/"))
    assert (texts(page, "mark"), rows(page)) == (["Own"], [("1", "Other")])


def test_a_model_without_lists_is_a_check_error():
    assert [error.id for error in PanelAdmin(Category, AdminSite()).check()] == ["jaccard_rec.E101"]
    assert PanelAdmin(Review, AdminSite()).check() == []


def test_those_who_may_rename_tags_can_respell_a_shared_one(rf, admin_user):
    post, other = tagged("london"), tagged("london")
    page = PanelAdmin(Post, AdminSite())
    page.form, page.fields = TaggedModelForm, ["tags"]

    def correct_as(user):
        request = rf.post("/", {"tags": "London", "tags-opened": "london=london"})
        request.user = user
        return page.get_form(request, post)(request.POST, instance=post)

    allowed, refused = correct_as(admin_user), correct_as(UserFactory(is_staff=True))
    assert refused.has_error("tags", "shared_spelling")
    allowed.save()
    assert other.tags.names() == ["London"]

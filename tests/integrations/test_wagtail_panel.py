from types import SimpleNamespace

import pytest
from django.contrib.auth.models import Group, Permission
from django.test import Client
from playwright.sync_api import expect
from wagtail.models import GroupPagePermission, Locale, Page, PageLogEntry, Site

from django_jaccard_rec.contrib.wagtail import public_pages
from django_jaccard_rec.features import Words
from django_jaccard_rec.models import Override
from django_jaccard_rec.recommenders import PlainRecommender
from django_jaccard_rec.registry import recommenders
from django_jaccard_rec.shortcuts import related_items
from tests.browsers import *  # noqa: F403
from tests.integrations.bakery.models import BreadPage, IndexPage, ShopPage, StoryPage
from tests.integrations.helpers import recompute
from tests.queries import statements

LIST = "related-wagtailcore-page"
SCRIPT = {"headers": {"X-Score-Panel": "1"}}


class BakeryRecommender(PlainRecommender):
    features = [Words("title", "storypage__body"), Words("breadpage__introduction")]

    def get_queryset(self):
        return public_pages(Page).type(BreadPage, StoryPage, ShopPage).specific()


def add(parent, model, title, **fields):
    return parent.add_child(instance=model(title=title, **fields))


@pytest.fixture
def site(db, monkeypatch):
    monkeypatch.setitem(recommenders, (Page, ""), BakeryRecommender(Page))
    Locale.objects.create(language_code="en")
    home = add(Page.add_root(title="Root"), IndexPage, "Home")
    Site.objects.create(hostname="testserver", root_page=home, is_default_site=True)
    breads, stories = add(home, IndexPage, "Breads"), add(home, IndexPage, "Stories")
    site = SimpleNamespace(
        breads=breads,
        rye=add(breads, BreadPage, "Dark rye loaf"),
        spelt=add(breads, BreadPage, "Spelt loaf"),
        story=add(stories, StoryPage, "Dark rye history"),
        secret=add(stories, StoryPage, "Secret rye loaf"),
        shop=add(home, ShopPage, "Harbour shop"),
    )
    recompute(Page)
    site.secret.unpublish()
    return site


@pytest.fixture
def editor(site, django_user_model):
    """A client with permissions on the breads alone, and perhaps some of Django's own."""

    def editor(*actions, also=()):
        name = f"editor{Group.objects.count()}"
        group = Group.objects.create(name=name)
        group.permissions.set(Permission.objects.filter(codename__in=["access_admin", *also]))
        for action in actions:
            GroupPagePermission.objects.create(
                group=group, page=site.breads, permission_type=action
            )
        user = django_user_model.objects.create(username=name, is_staff=True)
        user.groups.add(group)
        client = Client()
        client.force_login(user)
        return client

    return editor


def url(page):
    return f"/cms/recommendations/{page.pk}/"


def press(client, page, action, item):
    return client.post(url(page), {"list": LIST, "do": action, "item": item.pk}, **SCRIPT)


def titles(page):
    return [item.title for item in related_items(page)]


def test_an_editor_pins_and_blocks_beside_unsaved_edits(live_server, site, editor, open_page):
    page = open_page(f"/cms/pages/{site.rye.pk}/edit/", editor("change", "publish"))
    rows = page.locator(".rec-row")
    expect(rows).to_contain_text(["Dark rye history", "Spelt loaf"])
    expect(rows.first).to_contain_text("Story page")
    expect(rows.last.locator(".rec-parts")).to_contain_text("loaf")
    expect(rows.last).to_contain_text("Words (introduction)")
    page.get_by_role("button", name="Block: Spelt").dblclick()
    search = page.get_by_label("Pin or block another")
    search.press_sequentially("shop /?[")  # The editor's own shortcuts.
    expect(search).to_have_value("shop /?[")
    search.fill("shop")
    search.press("Enter")
    page.get_by_role("button", name="Pin: Harbour").click()
    expect(page.locator(".rec-status")).to_have_text("Pinned “Harbour shop”.")
    assert titles(site.rye) == ["Harbour shop", "Dark rye history"]
    assert not site.rye.revisions.exists()
    page.locator("#id_title").fill("Darker rye")
    page.get_by_role("button", name="Undo: Spelt").click()
    expect(page.get_by_role("button", name="Pin: Spelt")).to_be_visible()
    page.get_by_role("button", name="Save draft").click()
    expect(page.get_by_text("has been updated")).to_be_visible()
    assert BreadPage.objects.get(pk=site.rye.pk).draft_title == "Darker rye"


def test_a_page_type_with_no_panel_has_a_menu_item(live_server, site, admin_client, open_page):
    page = open_page(f"/cms/pages/{site.shop.pk}/edit/", admin_client)
    page.get_by_role("button", name="Actions", exact=True).click()
    page.get_by_role("link", name="Recommendations").click()
    expect(page.get_by_role("heading", name="Related pages")).to_be_visible()


def test_pinning_needs_permission_to_publish_or_that_to_pin(site, editor):
    drafter = editor("change")
    assert "permission to publish" in drafter.get(url(site.rye), **SCRIPT).text
    assert press(drafter, site.rye, "pin", site.shop).status_code == 403
    assert press(editor("change", "publish"), site.story, "pin", site.shop).status_code == 403
    assert editor("change").get(url(site.story), **SCRIPT).status_code == 403
    assert Client().get(url(site.rye), **SCRIPT).status_code == 302
    assert not Override.objects.exists()
    trusted = editor("change", also=["change_override"])
    assert "Pinned" in press(trusted, site.rye, "pin", site.shop).text
    assert PageLogEntry.objects.latest("pk").message == "Changed pins and blocks"


def test_a_locked_page_takes_no_pins(site, editor, admin_user):
    Page.objects.filter(pk=site.rye.pk).update(locked=True, locked_by=admin_user)
    assert press(editor("change", "publish"), site.rye, "pin", site.shop).status_code == 403


def test_unpublished_pages_of_other_branches_leave_no_trace(site, editor, admin_client):
    client, query = editor("change", "publish"), {"list": LIST, "q": "rye"}
    assert "Secret" in admin_client.get(url(site.rye), query, **SCRIPT).text
    assert "Secret" not in client.get(url(site.rye), query, **SCRIPT).text
    assert "was not found" in press(client, site.rye, "pin", site.secret).text


def test_a_new_page_has_no_lists_yet(site, admin_client):
    html = admin_client.get(f"/cms/pages/add/bakery/breadpage/{site.breads.pk}/").text
    assert "once the page has been saved" in html


def test_queries_do_not_grow_with_the_list(site, editor):
    client, counts = editor("change", "publish"), []
    for more in [1, 6]:
        for number in range(more):
            add(site.breads, BreadPage, f"Rye loaf {more}{number}")
        recompute(Page)
        assert f"Rye loaf {more}0" in client.get(url(site.rye), **SCRIPT).text
        counts.append(len(statements(lambda: client.get(url(site.rye), **SCRIPT))))
    assert counts[0] == counts[1]


@pytest.mark.parametrize("label", ["wagtailcore.page", "bakery.breadpage"])
def test_the_django_admin_goes_by_page_permissions_too(site, editor, label):
    client = editor("change", also=["view_storedlist", "change_override"])
    scores = "/admin/jaccard_rec/score/"
    html = client.get(f"{scores}{label}/{site.rye.pk}/").text
    assert "Dark rye history" in html
    assert "Secret" not in html
    assert f"/{site.story.pk}/" not in html
    client.post(
        f"{scores}{label}/{site.rye.pk}/", {"list": LIST, "do": "pin", "item": site.shop.pk}
    )
    assert titles(site.rye)[0] == "Harbour shop"
    assert client.get(f"{scores}{label}/{site.story.pk}/").status_code == 404
    assert "Spelt loaf" in client.get(scores, {"model": "wagtailcore.page", "q": "spelt"}).text

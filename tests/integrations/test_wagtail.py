from functools import partial

import pytest
from django.contrib.auth.models import User
from django.template import engines
from django.urls import reverse
from django.utils import translation
from wagtail.models import Locale, Page, PageViewRestriction, Site

from django_jaccard_rec.contrib.wagtail import public_pages
from django_jaccard_rec.registry import recommender_for
from django_jaccard_rec.shortcuts import (
    explain,
    favourite,
    favourites_of,
    popular_items,
    recommended_for,
    recommended_from,
    related_items,
    score_unsaved,
)
from tests.integrations.cms.models import ArticlePage, EventPage, NotePage, SectionPage
from tests.integrations.helpers import marks, recompute, refresh
from tests.queries import statements

every_page_type = pytest.mark.parametrize("model", [ArticlePage, NotePage, EventPage])


@pytest.fixture
def home(db):
    Locale.objects.create(language_code="en")
    home = Page.add_root(title="Root").add_child(instance=SectionPage(title="Home"))
    Site.objects.create(hostname="testserver", root_page=home, is_default_site=True)
    return home


def add(parent, title, tags="", model=ArticlePage, **fields):
    page = parent.add_child(instance=model(title=title, **fields))
    if tags:
        page.tags.add(*tags.split())
    page.save()
    return page


def restrict(page):
    return PageViewRestriction.objects.create(page=page, restriction_type="login")


@pytest.fixture
def loaf(home):
    return add(home, "Loaf", "baking yeast")


def test_a_served_page_lists_live_pages_with_reasons(home, loaf, client):
    add(home, "Rye", "baking")
    add(home, "Draft", "baking yeast", live=False)
    recompute(ArticlePage)
    html = client.get("/loaf/").text
    assert '<a href="/rye/">Rye</a>' in html
    assert "In common: baking." in html
    assert "Draft" not in html


def test_publishing_refreshes_and_a_draft_does_not(home, loaf):
    rye = add(home, "Rye", "soup")
    recompute(ArticlePage)
    rye.tags.set(["baking"])
    revision = rye.save_revision()
    refresh(ArticlePage)
    assert related_items(loaf) == []
    revision.publish()
    refresh(ArticlePage)
    assert related_items(loaf) == [rye]
    ArticlePage.objects.get(pk=rye.pk).unpublish()
    assert related_items(loaf) == []
    refresh(ArticlePage)
    revision.publish()
    refresh(ArticlePage)
    assert related_items(loaf) == [rye]


def test_a_tag_is_marked_after_it_is_written(loaf):
    loaf.tags.set(["rye"])
    # Wagtail saves the page first, so a refresh could come between that and this.
    # Two tags are deleted, each noted for two recommenders, and then one is added.
    with marks(ArticlePage, loaf, queries=5):
        loaf.tagged_items.commit()


def test_a_restriction_on_an_ancestor_hides_at_once(home, loaf):
    club = add(home, "Club", model=SectionPage)
    rye = add(add(club, "Breads", model=SectionPage), "Rye", "baking")
    recompute(ArticlePage)
    assert related_items(loaf) == [rye]
    restriction = restrict(club)
    assert (related_items(loaf), bool(explain(loaf, rye))) == ([], False)
    refresh(ArticlePage)
    restriction.delete()
    refresh(ArticlePage)
    assert related_items(loaf) == [rye]


def test_moving_a_section_into_and_out_of_a_private_one(home, loaf):
    club, breads = (add(home, title, model=SectionPage) for title in ("Club", "Breads"))
    rye = add(breads, "Rye", "baking")
    restrict(club)
    recompute(ArticlePage)
    breads.move(club, "last-child")
    assert related_items(loaf) == []
    refresh(ArticlePage)
    Page.objects.get(pk=breads.pk).move(home, "last-child")
    refresh(ArticlePage)
    assert related_items(loaf) == [rye]


def test_aliases_of_a_restricted_page_hide_their_children(home, loaf, client):
    club = add(home, "Club", model=SectionPage)
    alias = club.create_alias(update_slug="two").create_alias(update_slug="three")
    rye = add(alias, "Rye", "baking")
    recompute(ArticlePage)
    assert related_items(loaf) == [rye]
    restrict(club)
    assert client.get("/three/rye/").status_code == 302
    assert related_items(loaf) == []


def test_lists_keep_to_their_locale(home, loaf, admin_user, settings, rf):
    settings.WAGTAIL_I18N_ENABLED = True
    rye = add(home, "Rye", "baking")
    french = Locale.objects.create(language_code="fr")
    home.copy_for_translation(french)
    pain, seigle = (page.copy_for_translation(french) for page in (loaf, rye))
    for page in (pain, seigle):
        page.save_revision().publish()
    favourite(admin_user, pain)
    recompute(ArticlePage)
    assert (related_items(loaf), related_items(pain)) == ([rye], [seigle])
    assert recommended_for(admin_user, ArticlePage) == [seigle]
    make_popular(rye, seigle)
    with translation.override("fr"):
        assert popular_in_a_template(rf.get("/")) == str(seigle.pk)
    assert popular_in_a_template(rf.get("/")) == str(rye.pk)
    settings.WAGTAIL_I18N_ENABLED = False  # Then no address leads to a translated tree.
    assert related_items(pain) == []


def make_popular(*pages):
    for user in [User.objects.create(username=f"fan{n}") for n in range(3)]:
        for page in pages:
            favourite(user, page)
    recompute(ArticlePage)


def popular_in_a_template(request, **context):
    source = '{% popular_items "cms.ArticlePage" as x %}{% for p in x %}{{ p.pk }}{% endfor %}'
    template = engines["django"].from_string("{% load jaccard_rec %}" + source)
    return template.render(context, request)


@pytest.fixture(params=["beside the home page", "below the home page"])
def intranet(request, home):
    parent = home.get_parent() if "beside" in request.param else home
    root = add(parent, "Intranet", model=SectionPage)
    Site.objects.create(hostname="intranet.test", root_page=root)
    return root


def test_lists_keep_to_the_routable_pages_of_one_site(home, loaf, intranet, admin_user, rf):
    rye, memo = add(home, "Rye", "baking"), add(intranet, "Memo", "baking yeast")
    stray = add(home.get_parent(), "Stray", "baking yeast")
    favourite(admin_user, loaf)
    make_popular(rye, memo, stray)
    assert related_items(loaf) == recommended_from([loaf]) == [rye]
    assert recommended_for(admin_user, ArticlePage) == [rye]
    assert related_items(memo) == recommended_for(None, ArticlePage) == []
    assert popular_items(ArticlePage, within=intranet) == [memo]
    assert popular_items(ArticlePage, queryset=ArticlePage.objects.child_of(intranet)) == [memo]
    assert popular_in_a_template(rf.get("/")) == str(rye.pk)
    assert popular_in_a_template(rf.get("/", headers={"host": "intranet.test"})) == str(memo.pk)
    assert popular_in_a_template(None, page=intranet) == str(memo.pk)
    rye.move(intranet, "last-child")
    assert related_items(loaf) == recommended_for(admin_user, ArticlePage) == []


def test_sites_are_parted_before_the_best_are_kept(home, loaf, intranet, monkeypatch):
    recommender = recommender_for(ArticlePage)
    monkeypatch.setattr(recommender, "stored", 1)
    memo, rye = add(intranet, "Memo", "baking yeast"), add(home, "Rye", "baking")
    recompute(ArticlePage)
    assert [(page, page.rec_source) for page in related_items(loaf)] == [(rye, "similar")]
    every_site = public_pages(ArticlePage, across_sites=True)
    monkeypatch.setattr(recommender, "get_queryset", every_site.all)
    refresh(ArticlePage)
    assert related_items(loaf) == [memo]


def test_the_only_site_needs_no_naming_and_no_site_lists_nothing(loaf):
    make_popular(loaf)
    assert recommended_for(None, ArticlePage) == [loaf]
    Site.objects.all().delete()
    assert recommended_for(None, ArticlePage) == related_items(loaf) == []
    recompute(ArticlePage)


def test_words_are_what_editors_wrote(home):
    def fields(text):
        body = [
            {"type": "paragraph", "value": f'<p data-block-key="k1"><b>{text}</b></p><p>oven</p>'},
            {"type": "steps", "value": [{"caption": "Knead"}]},
            {"type": "link", "value": home.pk},
            {"type": "note", "value": "internal"},
        ]
        link = f'<a linktype="page" id="{home.pk}">Salt</a>'
        return {"intro": f'<p data-block-key="k2">{link} &amp; flour</p>', "body": body}

    one, two = add(home, "One", **fields("crust")), add(home, "Two", **fields("crumb"))
    recompute(ArticlePage)
    found = explain(one, two)
    assert found.words == ("Salt", "flour", "oven", "Knead")
    assert found.parts[1].count == 4
    unsaved = ArticlePage(body=[{"type": "paragraph", "value": "crumb"}], locale=home.locale)
    assert score_unsaved(unsaved) == [two]


def test_one_list_can_mix_page_types(home, loaf, admin_user):
    fair = add(home, "Fair", "baking", EventPage)
    recompute(Page)
    (found,) = fair.related_items()
    assert (type(found), found) == (ArticlePage, loaf)
    assert str(explain(fair, loaf.page_ptr)) == "Shared word: baking."
    favourite(admin_user, fair)
    assert [type(page) for page in recommended_for(admin_user, Page)] == [ArticlePage]
    assert [type(page) for page in favourites_of(admin_user, Page)] == [EventPage]
    fair.tags.set(["music"])
    fair.save_revision().publish()
    refresh(Page)
    assert fair.related_items() == []


def test_reasons_on_a_mixed_list_cost_no_query_per_page(home, loaf):
    fair, *_ = (add(home, f"Fair {n}", "baking", EventPage) for n in range(4))
    recompute(Page)
    costs = []
    for reasons in (False, False, True):  # The first fills Wagtail's caches.
        source = f"{{% load jaccard_rec %}}{{% related_items page reasons={reasons} %}}"
        template = engines["django"].from_string(source)
        costs.append(len(statements(partial(template.render, {"page": fair}))))
    assert costs[1:] == [6, 7]


@every_page_type
def test_a_copy_gets_a_list_and_no_favourites(model, home, admin_user):
    page = add(home, "Loaf", "baking", model)
    favourite(admin_user, page)
    recompute(model)
    copy = page.copy(update_attrs={"slug": "copy"})
    if model is NotePage:
        assert copy.tags.names() == []
        copy.tags.add("baking")
    refresh(model)
    assert related_items(copy) == [page]
    assert favourites_of(admin_user, model) == [page]
    page.delete()
    assert (related_items(copy), favourites_of(admin_user, model)) == ([], [])


def preview(client, name, *args):
    url = reverse(f"wagtailadmin_pages:{name}", args=args)
    posted = client.post(url, {"title": "Edited", "slug": "edited", "tags": "baking"})
    assert posted.json()["is_valid"]
    html = client.get(url).text
    assert "<h1>Edited</h1>" in html
    return html


@every_page_type
def test_previews_render(model, home, admin_client):
    page, _ = (add(home, title, "baking", model) for title in ("Loaf", "Rye"))
    recompute(model)
    new = preview(admin_client, "preview_on_add", "cms", model._meta.model_name, home.pk)
    assert "Rye" not in new
    assert "<form" not in new
    assert "Rye" in preview(admin_client, "preview_on_edit", page.pk)


@pytest.mark.parametrize("model", [ArticlePage, EventPage])
def test_a_page_published_in_the_editor_joins_the_lists(model, home, admin_client):
    page = add(home, "Loaf", "baking", model)
    recompute(model)
    url = reverse("wagtailadmin_pages:add", args=["cms", model._meta.model_name, home.pk])
    admin_client.post(url, {"title": "Rye", "slug": "rye", "tags": "baking", "action-publish": "1"})
    refresh(model)
    assert [item.title for item in related_items(page)] == ["Rye"]

import pytest
from django.contrib.admin.models import LogEntry
from django.contrib.auth.models import User

from django_jaccard_rec.features import Fans, Tags, Words
from django_jaccard_rec.models import Override
from django_jaccard_rec.recommenders import PlainRecommender, Scoring
from django_jaccard_rec.shortcuts import block, dismiss, pin, recommended_for, related_items
from tests.admin.pages import (
    INDEX,
    RECOMMENDED,
    RELATED,
    RUNS,
    SIMILAR,
    parse,
    press,
    reason,
    rows,
    scores_url,
    section,
    texts,
)
from tests.factories import (
    EVERY_KIND_OF_KEY,
    PageFactory,
    PostFactory,
    ProductFactory,
    UserFactory,
)
from tests.queries import statements
from tests.reading.helpers import change, favourites, hide, recompute, tagged
from tests.testapp.models import Page, Post, Product, Review


def test_an_entry_shows_its_score_parts_terms_and_links(admin_client, declare):
    declare(Post, PlainRecommender, features=[Tags(), Words("title"), Fans()])
    post, other = tagged("a <i>", title="Bread"), tagged("a <i> c", title="Bread <b>&amp;")
    favourites(UserFactory(), post, other)
    recompute()
    found = section(admin_client, post)
    assert rows(found) == [("1", "Bread <b>&amp;")]
    assert texts(found, ".rec-row .rec-score") == ["Score 0.800"]
    parts = ["Tags 0.400 <i>, a", "Words (title) 0.200 Bread", "Fans 0.200 1 in common"]
    assert [part.lower() for part in texts(found, ".rec-part")] == [part.lower() for part in parts]
    assert [bar.attributes["width"] for bar in found.css("rect")] == ["100.0%", "50.0%", "50.0%"]
    links = [link.attributes["href"] for link in found.css("a")]
    assert links == [scores_url(other), f"/desk/testapp/post/{other.pk}/change/"]


def test_entries_that_readers_do_not_get_are_labelled(admin_client, declare):
    declare(Post, features=[Tags()], partition_by=["language"])
    post, *others = (tagged("a", title=title) for title in "OABCDE")
    recompute()
    hide(others[0])
    block(post, others[1])
    others[2].delete()
    change(others[3], language="it")
    pin(post, PostFactory(title="F"))
    assert rows(section(admin_client, post)) == [
        ("–", "F", "pinned"),
        ("1", "A", "hidden"),
        ("2", "B", "blocked"),
        ("3", "", "missing"),
        ("4", "D", "kept apart"),
        ("5", "E"),
    ]
    assert [item.title for item in related_items(post)] == ["F", "E"]


def test_a_users_lists(admin_client, declare):
    declare(Post, scoring=Scoring(min_people=1))
    shared, *others = (PostFactory(title=title) for title in "SABC")
    user = favourites(UserFactory(), shared)
    neighbour = favourites(UserFactory(username="ann"), shared, *others)
    recompute()
    favourites(user, others[0])
    dismiss(user, others[1])
    change(neighbour, is_active=False)
    found = section(admin_client, user, RECOMMENDED)
    assert rows(found) == [("1", "A", "favourited"), ("2", "B", "dismissed"), ("3", "C")]
    assert "S" in texts(found.css(".rec-row")[2], ".rec-because a")
    similar = section(admin_client, user, SIMILAR)
    assert rows(similar) == [("1", "ann", "inactive")]
    assert not similar.css(".rec-buttons, .rec-search")
    neighbour.delete()
    assert rows(section(admin_client, user, SIMILAR)) == [("1", "", "missing")]


def test_a_list_across_models(admin_client, editor, declare):
    declare(Post, relates_to=[Product])
    post, product = tagged("a"), tagged("a", ProductFactory, title="Tin")
    recompute()
    name = "related-testapp-product"
    press(admin_client, post, "block", product.pk, name)
    assert rows(section(admin_client, post, name)) == [("1", "Tin", "blocked")]
    assert section(editor, post, name) is None
    assert press(editor, post, "undo", product.pk, name).status_code == 400


def test_a_child_model_is_governed_by_its_parents_admin(editor, declare):
    declare(Review, features=[Tags()])
    review, *_ = (
        tagged("a", Review.objects.create, title=language, language=language)
        for language in ["en", "fr", "it"]
    )
    recompute(Review)
    assert rows(section(editor, review, "related-testapp-review")) == [("1", "it")]


def test_a_user_who_is_also_an_item_has_both_sorts_of_list(admin_client, declare):
    declare(User, get_queryset=lambda self: User.objects.all())
    user, other = UserFactory(), UserFactory()
    press(admin_client, user, "pin", other.pk, "related-auth-user")
    assert rows(section(admin_client, user, "related-auth-user"))[0][2] == "pinned"
    assert rows(section(admin_client, user, "recommended-auth-user")) == []


def test_why_an_items_list_is_empty(admin_client):
    draft, bare, lonely = tagged("a", published=False), PostFactory(), tagged("b")
    post, other = tagged("c"), tagged("c")
    assert reason(section(admin_client, post)) == "Waiting for the next refresh"
    recompute()
    assert reason(section(admin_client, post)) == ""
    hide(other)
    reasons = [reason(section(admin_client, each)) for each in [draft, bare, lonely, post]]
    assert reasons == ["Not public", "Nothing to compare", "Nothing shared", "All hidden"]


@pytest.mark.parametrize("name", [RECOMMENDED, SIMILAR])
def test_why_a_users_list_is_empty(admin_client, name):
    user = favourites(UserFactory(), PostFactory())
    drafter = favourites(UserFactory(), PostFactory(published=False))
    assert reason(section(admin_client, user, name)) == "Waiting for the next refresh"
    recompute()
    reasons = [reason(section(admin_client, each, name)) for each in [user, drafter, UserFactory()]]
    assert reasons == ["Nothing shared", "No favourites", "No favourites"]


@pytest.mark.parametrize("make", EVERY_KIND_OF_KEY)
def test_pin_block_and_undo(admin_client, make, settings):
    settings.USE_THOUSAND_SEPARATOR = True
    owner, first, second = tagged("a", make), tagged("a", make), make()
    recompute(type(owner))
    name = f"related-testapp-{owner._meta.model_name}"

    def click(label, item, **query):
        form = section(admin_client, owner, name, **query).css_first(f'[data-item="{item.pk}"]')
        data = {field.attributes["name"]: field.attributes["value"] for field in form.css("input")}
        button = next(button for button in form.css("button") if button.text() == label)
        admin_client.post(form.attributes["action"], {**data, "do": button.attributes["value"]})
        return related_items(owner)

    assert click("Pin", second, list=name, q=second.pk) == [second, first]
    assert click("Block", first) == [second]
    assert click("Undo", second) == []
    assert click("Undo", first) == [first]


@pytest.mark.parametrize("slug", ["a/b?c#d", "50%_5F", "é 日本", "x/scores"])
def test_awkward_text_keys(admin_client, slug):
    page, other = tagged("a", PageFactory, slug=slug), tagged("a", PageFactory)
    recompute(Page)
    response = press(admin_client, page, "block", other.pk, "related-testapp-page")
    assert texts(parse(response), ".rec-state") == ["blocked"]


def test_a_pin_for_a_user_is_logged_without_naming_the_item_in_the_history(editor):
    user, post = UserFactory(), PostFactory(title="Bread")
    response = press(editor, user, "pin", post.pk, RECOMMENDED)
    assert texts(parse(response), ".messagelist") == ["Pinned “Bread”."]
    assert recommended_for(user, Post) == [post]
    entry = LogEntry.objects.get()
    assert entry.get_edited_object() == user
    assert entry.get_change_message() == "Changed pins and blocks."
    assert f'"pin": {{"list": "{RECOMMENDED}", "item": "{post.pk}"}}' in entry.change_message


def test_bad_forms_change_nothing(editor):
    post, other = PostFactory(), PostFactory()
    for item in [post.pk, 0, "", "x", "9" * 30, "1\0"]:
        assert "Nothing was changed" in press(editor, post, "pin", item).text
    assert press(editor, post, "frame", other.pk).status_code == 400
    assert press(editor, UserFactory(), "pin", UserFactory().pk, SIMILAR).status_code == 400
    editor.get(scores_url(post), {"list": RELATED, "do": "pin", "item": other.pk})
    assert not Override.objects.exists()
    assert not LogEntry.objects.exists()


def test_queries_do_not_grow_with_the_data(admin_client):
    post, user, counts = tagged("a", title="Bread"), UserFactory(), []
    favourites(user, post)
    urls = [scores_url(post), scores_url(user), INDEX, f"{INDEX}?model=testapp.post&q=bread", RUNS]
    for more in [6, 10]:
        for _ in range(more):
            favourites(UserFactory(), post, tagged("a", title="Bread"))
        recompute()
        for url in urls:
            assert not parse(admin_client.get(url)).css(".rec-error")
        counts.append([len(statements(lambda url=url: admin_client.get(url))) for url in urls])
    assert counts[0] == counts[1]

"""What the panel says of a list's age, scale and public part."""

from datetime import UTC, datetime, timedelta

import pytest
from django.contrib.auth.models import User
from django.db import connection
from django.utils import timezone
from hypothesis import given
from hypothesis import strategies as st

from django_jaccard_rec.db.keys import type_id
from django_jaccard_rec.features import Tags, Values
from django_jaccard_rec.models import Change, Run
from django_jaccard_rec.panel.parts import rounded_parts
from django_jaccard_rec.recommenders import PlainRecommender
from django_jaccard_rec.shortcuts import block, favourite, pin, tags_of
from tests.admin.pages import INDEX, RELATED, SIMILAR, parse, reason, section, texts
from tests.admin.site import PostAdmin
from tests.factories import PostFactory, UserFactory
from tests.reading.helpers import favourites, hide, recompute, tagged
from tests.testapp.models import Post


def warnings(client, obj):
    return [
        text.split(":")[0].split(".")[0] for text in texts(section(client, obj), ".rec-warning")
    ]


def test_scores_have_a_heading_a_scale_and_a_date(editor, posts, settings):
    settings.TIME_ZONE = "UTC"
    Run.objects.update(started=datetime(2020, 3, 4, 5, 6, tzinfo=UTC))
    found = section(editor, posts[0])
    assert "Score" in texts(found, ".rec-headings span")
    assert "as of March 4, 2020, 5:06 a.m." in texts(found, ".rec-refresh p")[0]
    assert "from 0 (nothing in common) to 1 (an exact copy)" in texts(found, ".rec-refresh p")[0]


def test_thirds_are_shown_so_that_they_add_up(editor, declare):
    declare(Post, PlainRecommender, features=[Tags(), Values("language"), Values("title")])
    post, _ = tagged("a", title="x"), tagged("a", title="x")
    recompute()
    found = section(editor, post)
    assert texts(found, ".rec-score")[1] == "Score 1.000"
    assert sorted(texts(found, ".rec-part-name :last-child")) == ["0.333", "0.333", "0.334"]


@given(st.lists(st.floats(0, 0.2), min_size=1, max_size=5))
def test_rounded_parts_add_up_and_stay_close(parts):
    rounded = rounded_parts(sum(parts), parts)
    assert round(1000 * sum(rounded)) == round(1000 * sum(parts))
    assert rounded == pytest.approx(parts, abs=0.0010001)


def test_a_waiting_change_is_told_until_the_refresh(editor, posts):
    bare = PostFactory()
    recompute()
    assert (warnings(editor, posts[0]), reason(section(editor, bare))) == ([], "Nothing to compare")
    tags_of(bare).add("a")
    assert reason(section(editor, bare)) == "Waiting for the next refresh"
    assert warnings(editor, posts[0]) == ["Changes elsewhere are waiting for the next refresh"]
    tags_of(posts[1]).add("z")
    for post in posts[:2]:
        assert warnings(editor, post) == ["A change is waiting for the next refresh"]
    recompute()
    assert (warnings(editor, posts[0]), reason(section(editor, bare))) == ([], "")


def test_an_item_with_only_a_fan_has_something_to_compare(editor):
    favourite(UserFactory(), post := PostFactory())
    recompute()
    assert reason(section(editor, post)) == "Nothing shared"


def test_editors_are_not_given_a_programmers_words(editor):
    draft, new = PostFactory(published=False), PostFactory()
    for text in [
        section(editor, draft).text(),
        section(editor, new).text(),
        editor.get(INDEX).text,
    ]:
        assert "refresh" in text
        assert "manage.py" not in text
        assert "get_queryset" not in text


def test_a_late_or_failed_refresh_is_told(editor, posts):
    tags_of(posts[0]).add("z")
    Change.objects.update(created=timezone.now() - timedelta(hours=3))
    Run.objects.create(model_id=type_id(Post), status=Run.Status.FAILED, error="Secret")
    expected = ["No refresh has come for too long", "The last refresh failed"]
    assert warnings(editor, posts[0])[:2] == expected
    assert "Secret" not in section(editor, posts[0]).text()
    assert "waiting for 3 hours" in texts(parse(editor.get(INDEX)), ".rec-warning")[0]


def test_changes_that_shards_took_in_are_not_waiting(editor, posts):
    tags_of(posts[0]).add("z")
    for shard in [1, 2]:
        Run.objects.create(model_id=type_id(Post), shard=shard, shards=2, status="succeeded")
    assert warnings(editor, posts[0]) == []


def order(found):
    return [
        "END" if node.attributes["class"] == "rec-end" else "".join(texts(node, ".rec-item strong"))
        for node in found.css(".rec-row, .rec-end")
    ]


def test_the_end_of_the_public_list_is_shown(editor, declare, monkeypatch):
    declare(Post, PlainRecommender, features=[Tags()])
    post, *others = (tagged("a", title=title) for title in "OABCDEFGH")
    recompute()
    assert order(section(editor, post)) == [*"ABCDE", "END", *"FGH"]
    block(post, others[0])
    hide(others[1])
    pin(post, others[7])
    assert order(section(editor, post)) == [*"HABCDEF", "END", "G"]
    monkeypatch.setattr(PostAdmin, "public_list_length", 2)
    page = parse(editor.get(f"/desk/testapp/post/{post.pk}/change/"))
    assert order(page) == [*"HABC", "END", *"DEFG"]


def test_an_entry_that_the_site_ranks_lower_is_passed_over(editor, declare):
    declare(Post, PlainRecommender, features=[Tags()], rerank=lambda _, items, user: items[1:])
    post, *_ = (tagged("a", title=title) for title in "OAB")
    recompute()
    assert texts(section(editor, post), ".rec-item")[1:] == ["A Open passed over", "B Open"]


def test_fallbacks_are_named(editor, declare):
    declare(Post, features=[Tags()], pad_related=True)
    post, hit = PostFactory(), PostFactory(title="Hit")
    for user in UserFactory.create_batch(3):
        favourites(user, hit)
    recompute()
    assert texts(section(editor, post), ".rec-end a") == ["Hit"]


def test_a_similar_user_has_a_reason_of_favourites_that_may_be_viewed(editor, declare):
    declare(Post, PlainRecommender)
    posts = [*(PostFactory(title=title) for title in "ABCD"), PostFactory(language="fr")]
    user = favourites(UserFactory(), *posts, PostFactory(title="Hers alone"))
    favourites(UserFactory(), *posts, PostFactory(title="His alone"))
    recompute()
    found = section(editor, User.objects.get(pk=user.pk), SIMILAR)
    assert texts(found, ".rec-because") == ["Favourites in common: D · C · B and 1 more"]


def test_search_results_show_what_is_pinned_blocked_or_hidden(editor):
    post, pinned, blocked, _ = (PostFactory(title=f"Bread {name}") for name in "OABC")
    PostFactory(title="Bread D", published=False)
    pin(post, pinned)
    block(post, blocked)
    found = section(editor, post, list=RELATED, q="bread").css(".rec-found li")
    assert [texts(each, "a, .rec-state, button") for each in found] == [
        ["Bread D", "hidden", "Pin", "Block"],
        ["Bread C", "Pin", "Block"],
        ["Bread B", "blocked", "Undo"],
        ["Bread A", "pinned", "Undo"],
    ]


@pytest.mark.parametrize("fault", [lambda: 1 / 0, lambda: connection.cursor().execute("nonsense")])
def test_an_error_in_the_recommender_leaves_the_change_page_working(
    admin_client, posts, declare, caplog, fault
):
    declare(Post, get_queryset=lambda self: fault())
    url = f"/desk/testapp/post/{posts[0].pk}/change/"
    for response in [admin_client.get(url), admin_client.post(url, {"title": "x" * 301})]:
        assert "cannot be shown" in texts(parse(response), ".rec-error")[0]
    assert caplog.records[0].exc_info
    assert admin_client.post(url, {"title": "Saved", "language": "en"}).status_code == 302

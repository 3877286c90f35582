"""What every kind of list has in common: refilling, `same_as`, `rerank` and names."""

from itertools import permutations, product

import pytest
from django.core.exceptions import ImproperlyConfigured
from django.views.generic import DetailView

from django_jaccard_rec.features import Tags, Values
from django_jaccard_rec.reading.following import FAVOURITES_READ
from django_jaccard_rec.reading.related import outside_list
from django_jaccard_rec.recommenders import PlainRecommender
from django_jaccard_rec.registry import NotRegistered, recommender_for
from django_jaccard_rec.shortcuts import (
    block,
    clear_override,
    dismiss,
    explain,
    favourite,
    pin,
    popular_items,
    prefetch_related_items,
    recommended_for,
    recommended_from,
    related_items,
    score_unsaved,
)
from django_jaccard_rec.views import RelatedItemsMixin
from tests.factories import PostFactory, UserFactory
from tests.queries import statements
from tests.reading.helpers import change, crowd, favourites, hide, recompute, sources, tagged
from tests.testapp.models import Post


def chain_of(length):
    """Each post shares a tag with the next."""
    posts = [tagged(f"t{n} t{n + 1}") for n in range(length)]
    recompute()
    return posts


@pytest.mark.parametrize("partition_by", [[], ["language"]])
def test_a_hidden_entry_is_replaced_from_its_own_list(declare, partition_by):
    declare(Post, features=[Tags()], partition_by=partition_by)
    first, second, third, _ = chain_of(4)
    assert related_items(first) == [second]
    assert not explain(first, third)
    assert related_items(first, queryset=Post.objects.exclude(pk=second.pk)) == [third]
    hide(second)
    assert sources(related_items(first)) == ["indirect"]
    assert related_items(first) == recommended_from([first]) == [third]
    assert str(explain(first, third)) == "Related to similar items."
    block(first, third)
    assert related_items(first) == recommended_from([first]) == []


def test_a_blocked_entry_leads_nowhere_and_nor_does_a_plain_list(declare):
    declare(Post, features=[Tags()])
    first, second, third = chain_of(3)
    block(first, second)
    assert related_items(first) == []
    declare(Post, PlainRecommender, features=[Tags()])
    hide(second)
    assert related_items(third) == []


def test_refilling_any_number_of_lists_takes_constant_queries(declare, warm):
    declare(Post, features=[Tags()])
    posts = chain_of(60)
    for post in posts[1::2]:
        hide(post)
    shown = posts[::2]
    assert len(statements(lambda: related_items(shown[3]))) == 4
    assert len(statements(lambda: prefetch_related_items(shown))) == 5
    assert all(set(related_items(shown[n])) == {shown[n - 1], shown[n + 1]} for n in range(1, 29))


def test_items_that_are_one_thing_stand_once_and_never_beside_each_other(declare):
    declare(Post, features=[Tags()], same_as="body", pad_related=True)
    post, twin, one, two, blank, other_blank = posts = [tagged("a") for _ in range(6)]
    crowd(*posts)
    recompute()
    for item, group in [(post, "x"), (twin, "x"), (one, "y"), (two, "y")]:
        change(item, body=group)
    pin(post, twin)
    pin(post, two)
    user = favourites(UserFactory(), post)
    for items in (related_items(post), recommended_from([post]), recommended_for(user, Post)):
        assert (items[0], set(items[1:])) == (two, {blank, other_blank})
    assert sorted(item.body for item in popular_items(Post)) == ["", "", "x", "y"]
    dismiss(user, one)
    assert set(recommended_for(user, Post)) == {blank, other_blank}


def test_a_block_covers_the_same_thing_unless_that_is_pinned(declare):
    declare(Post, features=[Tags()], same_as="body", pad_related=True)
    post, one, two, other = posts = [tagged("a", body=body) for body in ("", "y", "y", "")]
    crowd(*posts)
    user = favourites(UserFactory(), post)
    recompute()

    def lists():
        return [related_items(post), recommended_from([post]), recommended_for(user, Post)]

    for blocked, sibling in permutations([one, two]):
        for owner in (post, user):
            block(owner, blocked)
        assert lists() == [[other]] * 3
        recommender = recommender_for(Post)
        assert outside_list(recommender, recommender, post, [one.pk, two.pk]) == {sibling.pk}
        for owner in (post, user):
            pin(owner, sibling)
        assert lists() == [[sibling, other]] * 3
        for owner, item in product([post, user], [one, two]):
            clear_override(owner, item)


@pytest.mark.parametrize("choose", [favourite, dismiss])
def test_the_oldest_of_many_choices_still_covers_the_same_thing(declare, choose):
    declare(Post, features=[Tags()], same_as="body")
    one, two = PostFactory.create_batch(2, body="y")
    crowd(one, other := PostFactory())
    recompute()
    user = UserFactory()
    for post in [two, *PostFactory.create_batch(FAVOURITES_READ)]:
        choose(user, post)
    assert recommended_for(user, Post) == [other]


def test_rerank_sees_more_than_is_shown_in_every_reader(posts, declare):
    def rerank(self, items, user):
        seen.append(user)
        return sorted(items, key=lambda item: -item.pk)

    seen, user = [], favourites(UserFactory(), posts[0])
    crowd(*posts)
    declare(Post, features=[Tags()], rerank=rerank)
    recompute()
    hide(posts[4])
    options = {"count": 2, "user": user}
    prefetch_related_items(posts[1:2], **options)
    lists = [
        related_items(posts[0], **options),
        related_items(posts[1], **options),
        recommended_from(posts[:1], **options),
        recommended_for(user, Post, count=2),
        popular_items(Post, **options),
        score_unsaved(Post(), tags=["a", "b", "c", "d", "e"], **options),
    ]
    assert (lists, seen) == ([[posts[3], posts[2]]] * 6, [user] * 6)
    pin(posts[0], posts[1])
    assert related_items(posts[0], count=2) == [posts[1], posts[3]]


def test_rerank_can_drop_items_but_not_add_or_repeat_them(posts, declare):
    draft = PostFactory(published=False)
    declare(Post, rerank=lambda self, items, user: [draft, *items[1:], *items[1:]])
    assert related_items(posts[0]) == posts[2:]
    declare(Post, rerank=lambda self, items, user: items.sort(key=str))
    with pytest.raises(ImproperlyConfigured, match=r"rerank\(\) must return items, not None"):
        related_items(posts[0])


def test_a_named_list_has_its_own_pins_template_and_mixin(posts, declare, render, settings, rf):
    declare(Post, name="picks")
    pin(posts[0], posts[4], name="picks")
    templates = {"jaccard_rec/related_items_picks.html": "{{ name }}: {{ items|join:',' }}"}
    loaders = [("django.template.loaders.locmem.Loader", templates)]
    settings.TEMPLATES = [
        {"BACKEND": settings.TEMPLATES[0]["BACKEND"], "OPTIONS": {"loaders": loaders}}
    ]
    assert render('{% related_items p name="picks" %}', p=posts[0]) == "picks: p4"
    assert related_items(posts[0]) == posts[1:]
    options = {"model": Post, "related_items_name": "picks"}
    view = type("View", (RelatedItemsMixin, DetailView), options).as_view()
    assert view(rf.get("/"), pk=posts[0].pk).context_data["related_items"] == [posts[4]]


def test_a_named_list_is_read_by_every_shortcut_and_tag(declare, render):
    declare(Post, features=[Tags()])
    declare(Post, name="titled", features=[Values("title", named=True)])
    post, alike, namesake = tagged("a", title="x"), tagged("a", title="y"), PostFactory(title="x")
    user = favourites(UserFactory(), post)
    recompute()
    prefetch_related_items([post])
    for name, expected in [("", [alike]), ("titled", [namesake])]:
        assert related_items(post, name=name) == recommended_from([post], name=name) == expected
        assert recommended_for(user, Post, name=name) == expected
    assert recommended_for(user, "testapp.Post:titled") == [namesake]
    assert "In common: x." in render('{% related_items p name="titled" reasons=True %}', p=post)
    html = render('{% recommended_items "testapp.Post" name="titled" reasons=True %}', user)
    assert namesake.get_absolute_url() in html
    with pytest.raises(NotRegistered, match="no recommender named 'other'"):
        related_items(post, name="other")

"""A personal list between runs."""

from types import SimpleNamespace

import pytest
from django.db.models import Q

from django_jaccard_rec.features import Tags, Together, Values
from django_jaccard_rec.models import StoredList
from django_jaccard_rec.recommenders import PlainRecommender
from django_jaccard_rec.shortcuts import (
    bulk_favourite,
    explain,
    favourites_of,
    recommended_for,
    unfavourite,
)
from tests.factories import PostFactory, UserFactory
from tests.reading.helpers import change, crowd, favourites, hide, recompute, sources, tagged
from tests.testapp.models import Like, Post


@pytest.fixture
def site(declare):
    declare(Post, features=[Tags()])
    bread = [tagged("bread", title=f"bread{n}") for n in range(8)]
    bikes = [tagged("bikes", title=f"bike{n}") for n in range(8)]
    user = favourites(UserFactory(), *bread[:2])
    recompute()
    assert sources(recommended_for(user, Post)) == ["recommended"] * 5
    return SimpleNamespace(bread=bread, bikes=bikes, user=user)


def topics(user):
    return [item.title[:-1] for item in recommended_for(user, Post)]


@pytest.mark.parametrize("has_evidence", [True, False])
def test_a_list_follows_a_change_of_taste_with_true_reasons(site, has_evidence):
    if not has_evidence:
        StoredList.objects.update(evidence=b"")
    assert topics(site.user) == ["bread"] * 5
    for post in site.bread[:2]:
        unfavourite(site.user, post)
    assert topics(site.user) == []
    favourites(site.user, *site.bikes[:2])
    assert topics(site.user) == ["bike"] * 5
    assert set(explain(site.user, site.bikes[2]).because) == set(site.bikes[:2])
    assert not explain(site.user, site.bread[2])


def test_a_new_favourite_leads_a_full_list_without_taking_it_over(site):
    favourites(site.user, site.bikes[0])
    assert topics(site.user) == ["bike", "bread", "bike", "bread", "bike"]
    hide(site.bikes[0])
    assert topics(site.user) == ["bread"] * 5


def test_a_removal_takes_only_its_own_entries_away(site):
    favourites(site.user, *site.bikes[:2])
    recompute()
    for post in site.bikes[:2]:
        unfavourite(site.user, post)
    items = recommended_for(site.user, Post, count=20)
    assert (set(items), set(sources(items))) == (set(site.bread[2:]), {"recommended"})


def test_a_plain_list_ends_with_the_last_favourite(readers, declare):
    declare(Post, PlainRecommender)
    recompute()
    assert recommended_for(readers.d, Post)
    for number in (5, 6):
        unfavourite(readers.d, readers.post[number])
    assert recommended_for(readers.d, Post) == []


def test_more_favourites_than_the_evidence_names_are_neither_new_nor_listed(site):
    Post.objects.bulk_create(Post(title="old") for _ in range(210))
    bulk_favourite((site.user, post) for post in Post.objects.filter(title="old"))
    recompute()
    items = recommended_for(site.user, Post, count=20)
    assert (set(items), set(sources(items))) == (set(site.bread[2:]), {"recommended"})
    favourites(site.user, site.bikes[0])
    assert topics(site.user) == ["bike", "bread", "bread", "bike", "bread"]


def test_a_reason_rests_on_three_active_people(declare):
    declare(Post, features=[Values("title")])
    first, second, item = (PostFactory(title=title) for title in "abc")
    fans = crowd(first, item)
    crowd(second)
    favourites(UserFactory(), second, item)
    user = favourites(UserFactory(), first, second)
    recompute()
    assert explain(user, item).because == (first,)
    change(fans[0], is_active=False)
    assert explain(user, item).because == ()


def test_favourites_come_from_every_path_that_meets_its_condition(declare):
    paths = Together("likes__user", "authors", where=[~Q(likes__post__title="void"), None])
    declare(Post, features=[Tags()], favourites=paths)
    liked, twice, written, void = (tagged("a", title=title) for title in ("a", "b", "c", "void"))
    user = UserFactory()
    Like.objects.bulk_create(Like(user=user, post=post) for post in (liked, twice, twice, void))
    written.authors.add(user)
    recompute()
    assert favourites_of(user, Post) == [twice, liked, written]
    assert favourites_of(user, Post, count=2) == [twice, liked]
    assert recommended_for(user, Post) == [void]

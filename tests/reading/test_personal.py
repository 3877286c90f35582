import pytest
from django.contrib.auth.models import AnonymousUser

from django_jaccard_rec.features import Tags
from django_jaccard_rec.recommenders import PlainRecommender, Scoring
from django_jaccard_rec.shortcuts import (
    block,
    dismiss,
    dismissals_of,
    favourite,
    favourites_of,
    pin,
    recommended_for,
    similar_users,
)
from tests.factories import EVERY_KIND_OF_KEY, PostFactory, UserFactory
from tests.reading.helpers import change, crowd, favourites, hide, recompute, sources, tagged
from tests.testapp.models import Like, Post


@pytest.fixture
def plain(readers, declare):
    declare(Post, PlainRecommender)
    recompute()
    return readers


def test_a_stored_list_costs_three_queries(plain, django_assert_num_queries):
    with django_assert_num_queries(3):
        items = recommended_for(plain.a, "testapp.Post")
    assert items == [plain.post[4], plain.post[5]]
    assert [item.rec_score for item in items] == pytest.approx([0.35, 0.1])
    assert [(item.rec_source, item.rec_distance) for item in items] == [("recommended", None)] * 2


@pytest.mark.parametrize("write", [favourite, dismiss, block])
def test_an_item_leaves_the_list_at_once(plain, write):
    write(plain.a, plain.post[4])
    assert recommended_for(plain.a, Post) == [plain.post[5]]
    assert plain.post[4] in recommended_for(plain.d, Post)


def test_a_pin_comes_first_unless_the_user_dismissed_it(plain):
    pin(plain.a, plain.post[6])
    assert sources(recommended_for(plain.a, Post)) == ["pinned", "recommended", "recommended"]
    assert "pinned" not in sources(recommended_for(plain.b, Post))
    dismiss(plain.a, plain.post[6])
    assert plain.post[6] not in recommended_for(plain.a, Post)


def test_the_plain_recommender_never_pads(plain):
    assert recommended_for(None, Post) == recommended_for(UserFactory(), Post) == []


@pytest.mark.parametrize("factory", EVERY_KIND_OF_KEY)
def test_a_new_user_gets_items_like_their_favourite_then_popular_ones(
    factory, django_assert_num_queries
):
    model = factory._meta.model
    liked, near, far, known, dismissed, blocked = (
        tagged(names, factory) for names in ["a b", "a b", "a", "", "a", "a"]
    )
    for item in (known, near):
        crowd(item)
    recompute(model)
    user = favourites(UserFactory(), liked)
    dismiss(user, dismissed)
    block(user, blocked)
    with django_assert_num_queries(7):
        items = recommended_for(user, model)
    assert items == [near, far, known]
    assert sources(items) == ["like_favourites", "like_favourites", "popular"]


@pytest.mark.parametrize("factory", EVERY_KIND_OF_KEY)
@pytest.mark.parametrize("reader", [None, AnonymousUser()])
def test_an_anonymous_reader_gets_popular_items(factory, reader, django_assert_num_queries):
    model = factory._meta.model
    *tied, best = sorted(factory.create_batch(4), key=lambda item: item.pk)
    crowd(best, *tied)
    favourites(UserFactory(), best)
    recompute(model)
    with django_assert_num_queries(2):
        items = recommended_for(reader, model, count=3)
    assert (items, sources(items)) == ([best, *tied[:2]], ["popular"] * 3)


def test_a_user_is_kept_to_the_partitions_of_their_favourites(declare):
    declare(Post, features=[Tags()], partition_by=["language", "category"])
    english, french = PostFactory.create_batch(3), PostFactory.create_batch(3, language="fr")
    crowd(*english)
    crowd(*english, *french)
    recompute()
    assert recommended_for(favourites(UserFactory(), french[0]), Post) == french[1:]
    assert recommended_for(UserFactory(), Post) == []
    narrowed = Post.objects.filter(language="fr")
    assert recommended_for(None, Post, count=2, queryset=narrowed) == french[:2]


@pytest.mark.parametrize("relation", ["likes__user", "authors"])
def test_a_sites_own_favourites_are_honoured(relation, declare):
    def like(user, post):
        post.authors.add(user) if relation == "authors" else Like.objects.create(
            user=user, post=post
        )

    declare(Post, favourites=relation, scoring=Scoring(min_people=1))
    user, other = UserFactory.create_batch(2)
    posts = PostFactory.create_batch(3)
    for post in posts:
        like(other, post)
    like(user, posts[1])
    recompute()
    assert recommended_for(user, Post) == [posts[0], posts[2]]
    like(user, posts[0])
    assert recommended_for(user, Post) == [posts[2]]
    assert favourites_of(user, Post) == [posts[0], posts[1]]


def test_similar_users_leave_out_the_deleted_and_the_inactive(plain, django_assert_num_queries):
    with django_assert_num_queries(2):
        users = similar_users(plain.a, Post)
    assert [(user, user.rec_score) for user in users] == [(plain.b, 0.5), (plain.c, 0.2)]
    change(plain.b, is_active=False)
    assert similar_users(plain.a, Post, count=1) == [plain.c]
    plain.c.delete()
    assert similar_users(plain.a, Post) == similar_users(None, Post) == []


@pytest.mark.parametrize("factory", EVERY_KIND_OF_KEY)
def test_favourites_come_newest_first(factory, django_assert_num_queries):
    model = factory._meta.model
    one, two, three, hidden = factory.create_batch(4)
    user = favourites(UserFactory(), two, one, three, hidden)
    hide(hidden)
    with django_assert_num_queries(2):
        assert favourites_of(user, model) == [three, one, two]
    assert favourites_of(user, model, count=2) == [three, one]
    assert favourites_of(AnonymousUser(), model) == []


def test_dismissals_come_newest_first_and_stay_out_of_the_list(make):
    liked, one, two, hidden, left = (tagged("a", make) for _ in range(5))
    model, user = type(liked), favourites(UserFactory(), liked)
    recompute(model)
    for item in (two, one, hidden):
        dismiss(user, item)
    hide(hidden)
    assert dismissals_of(user, model) == [one, two]
    assert dismissals_of(user, model, count=1) == [one]
    assert dismissals_of(None, model) == dismissals_of(UserFactory(), model) == []
    assert recommended_for(user, model) == [left]


def test_the_newest_visible_favourite_is_found_behind_many_hidden_ones():
    shown = PostFactory()
    user = favourites(UserFactory(), shown, *PostFactory.create_batch(25, published=False))
    assert favourites_of(user, Post, count=1) == [shown]

from collections.abc import Callable
from typing import NamedTuple

import pytest
from django.contrib.auth.models import User

from django_jaccard_rec.models import Favourite
from django_jaccard_rec.shortcuts import (
    dismiss,
    explain,
    favourites_of,
    recommended_for,
    related_items,
    similar_users,
)
from tests.integrations.helpers import marks, recompute, refresh
from tests.integrations.shop.models import Essay, Film, Game, Play, Poem, Profile, Song, Star

pytestmark = pytest.mark.django_db


class Likes(NamedTuple):
    model: type
    add: Callable
    remove: Callable


WAYS = {
    "table": Likes(
        Film,
        lambda user, film: film.likes.create(user=user),
        lambda user, film: film.likes.filter(user=user).delete(),
    ),
    "many-to-many": Likes(
        Song,
        lambda user, song: song.liked_by.add(user),
        lambda user, song: user.songs.remove(song),
    ),
    "through model": Likes(
        Game,
        lambda user, game: Play.objects.create(user=user, game=game),
        lambda user, game: game.players.remove(user),
    ),
    "generic": Likes(
        Poem,
        lambda user, poem: poem.stars.create(user=user),
        lambda user, poem: poem.stars.filter(user=user).delete(),
    ),
}


@pytest.fixture(params=WAYS)
def likes(request):
    return WAYS[request.param]


def populate(likes):
    """Four users, who like {1,2,3}, {1,2,4}, {3,4,5} and {5,6}."""
    item = {n: likes.model.objects.create(title=f"i{n}") for n in range(1, 7)}
    users = [User.objects.create(username=name) for name in "abcd"]
    for user, numbers in zip(users, [(3, 1, 2), (1, 2, 4), (3, 4, 5), (5, 6)], strict=True):
        for number in numbers:
            likes.add(user, item[number])
    recompute(likes.model)
    return item, users


def scored(user, model):
    return [(item, item.rec_score) for item in recommended_for(user, model)]


def test_the_sites_likes_give_every_list(likes):
    item, (a, b, c, _) = populate(likes)
    assert scored(a, likes.model) == [(item[4], 0.35), (item[5], 0.1)]
    assert similar_users(a, likes.model) == [b, c]
    assert related_items(item[1]) == [item[2], item[3], item[4]]
    assert favourites_of(a, likes.model) == [item[2], item[1], item[3]]
    assert str(explain(item[1], item[2])) == "2 readers favourited both."
    assert explain(a, item[5]).because == (item[3],)
    assert not Favourite.objects.exists()


def test_a_like_counts_at_once_and_is_recorded_once(likes):
    item, (a, *_) = populate(likes)
    with marks(likes.model, item[5]):
        likes.add(a, item[5])
    assert recommended_for(a, likes.model) == [item[4]]
    refresh(likes.model)
    assert recommended_for(a, likes.model) == [item[4], item[6]]
    with marks(likes.model, item[5]):
        likes.remove(a, item[5])
    refresh(likes.model)
    dismiss(a, item[4])
    assert scored(a, likes.model) == [(item[5], 0.1)]


def test_a_repeated_like_counts_once():
    likes = WAYS["table"]
    item, (a, b, *_) = populate(likes)
    likes.add(b, item[4])
    likes.add(a, item[2])
    recompute(Film)
    assert scored(a, Film) == [(item[4], 0.35), (item[5], 0.1)]
    assert favourites_of(a, Film) == [item[2], item[1], item[3]]


def test_a_generic_like_of_another_model_marks_nothing():
    user, film = User.objects.create(), Film.objects.create()
    with marks(Poem, queries=0):
        Star.objects.create(user=user, item=film)


def test_a_users_profile_is_counted_but_not_named():
    author = Profile.objects.create(user=User.objects.create(), title="Secret")
    one, two = (Essay.objects.create(author=author) for _ in range(2))
    recompute(Essay)
    found = explain(one, two)
    assert [(part.count, part.shared) for part in found.parts] == [(1, ()), (1, ())]
    assert "secret" not in f"{found} {found!r}".lower()

from types import SimpleNamespace

import pytest
from django.contrib.auth.models import AnonymousUser
from django.template import engines

from tests.factories import UserFactory
from tests.reading.helpers import favourites, recompute, tagged


@pytest.fixture(autouse=True)
def _database(db):
    pass


@pytest.fixture
def posts():
    """A post, and four that share ever fewer of its tags."""
    found = [tagged("a b c d e"[: 9 - 2 * n], title=f"p{n}") for n in range(5)]
    recompute()
    return found


@pytest.fixture
def readers():
    """Users a {1,2,3}, b {1,2,4}, c {3,4,5} and d {5,6}, with `post[n]` for each number."""
    post = {n: tagged("", title=f"p{n}") for n in range(1, 7)}
    tastes = {"a": (1, 2, 3), "b": (1, 2, 4), "c": (3, 4, 5), "d": (5, 6)}
    users = {name: UserFactory(username=f"user-{name}") for name in tastes}
    for name, numbers in tastes.items():
        favourites(users[name], *map(post.get, numbers))
    return SimpleNamespace(post=post, **users)


@pytest.fixture
def render(rf):
    def render(source, as_user=None, **context):
        request = rf.get("/here/?page=2")
        request.user = as_user or AnonymousUser()
        template = engines["django"].from_string("{% load jaccard_rec %}" + source)
        return template.render(context, request)

    return render

from types import SimpleNamespace

import pytest
from django.apps import apps
from django.contrib.auth.models import AnonymousUser
from django.contrib.contenttypes.models import ContentType
from django.template import engines
from hypothesis import HealthCheck, settings

from django_jaccard_rec.recommenders import Recommender
from django_jaccard_rec.registry import recommenders
from tests.factories import EVERY_KIND_OF_KEY, UserFactory
from tests.reading.helpers import favourites, recompute, tagged

settings.register_profile(
    "seeded", derandomize=True, deadline=None, database=None, suppress_health_check=HealthCheck
)
settings.load_profile("seeded")


@pytest.fixture
def declare(monkeypatch):
    """Replace a model's recommender for one test: `declare(Post, PlainRecommender, stored=3)`."""

    def declare(model, base=Recommender, name="", **attributes):
        attributes.setdefault("get_queryset", lambda self: model.objects.filter(published=True))
        recommender = type(f"{model.__name__}Recommender", (base,), attributes)(model)
        recommender.name = name
        monkeypatch.setitem(recommenders, (model, name), recommender)
        return recommender

    return declare


@pytest.fixture(params=EVERY_KIND_OF_KEY, ids=lambda factory: factory._meta.model.__name__)
def make(request, db):
    """A factory for each kind of primary key."""
    return request.param


@pytest.fixture
def warm(db):
    """Content types cached, as in any process that has served a request."""
    ContentType.objects.get_for_models(*apps.get_models(), for_concrete_models=False)


@pytest.fixture
def posts(db):
    """A post, and four that share ever fewer of its tags."""
    found = [tagged("a b c d e"[: 9 - 2 * n], title=f"p{n}") for n in range(5)]
    recompute()
    return found


@pytest.fixture
def readers(db):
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

"""Run by `test_unusual_projects`, with UUID or text user keys and a second database."""

import pytest
from django.apps import apps
from django.contrib.auth import get_user_model
from django.core.management import call_command
from django.db import connections
from django.db.models import QuerySet
from django.test.utils import CaptureQueriesContext

from django_jaccard_rec.features import Fans
from django_jaccard_rec.recommenders import PlainRecommender, Scoring
from django_jaccard_rec.shortcuts import (
    block,
    dismiss,
    explain,
    favourite,
    favourites_of,
    pin,
    recommended_for,
    recommended_from,
    related_items,
    similar_users,
)
from tests.reading.helpers import recompute, sources
from tests.testapp.models import Like, Post
from tests.unusual.writing_cases import LaggingReplica

pytestmark = pytest.mark.django_db(databases="__all__")


def refresh():
    call_command("recompute_recommendations", "testapp.Post", "--changed", verbosity=0)


def catch_up():
    """Make the replica a copy of the primary."""
    own = apps.get_app_config("jaccard_rec").get_models()
    for model in [get_user_model(), Post, *(each for each in own if not each._meta.proxy)]:
        QuerySet(model)._raw_delete("replica")
        QuerySet(model, using="replica").bulk_create(QuerySet(model, using="default"))


@pytest.mark.parametrize("relation", [None, "likes__user"])
def test_users_get_their_lists_whatever_their_key(relation, readers, declare):
    a, post = readers.a, readers.post
    for user in (a, readers.b, readers.c, readers.d):
        Like.objects.bulk_create(Like(user=user, post=each) for each in favourites_of(user, Post))
    declare(Post, PlainRecommender, features=[Fans()], favourites=relation)
    recompute()
    scored = [(item, item.rec_score) for item in recommended_for(a, Post)]
    assert scored == [(post[4], 0.35), (post[5], 0.1)]
    assert similar_users(a, Post) == [readers.b, readers.c]
    assert explain(a, post[5]).because == (post[3],)
    assert explain(post[1], post[2]).shared_fans == 2
    dismiss(a, post[4])
    pin(a, post[6])
    assert recommended_for(a, Post) == [post[6], post[5]]
    readers.b.delete()
    refresh()
    assert similar_users(a, Post) == [readers.c]


def test_runs_read_the_primary_and_readers_the_replica(readers, settings, monkeypatch, declare):
    declare(Post, scoring=Scoring(min_people=1))
    monkeypatch.setattr("django_jaccard_rec.pipeline.data.columns.ITEMS_PER_QUERY", 2)
    a, post = readers.a, readers.post
    settings.DATABASE_ROUTERS = [LaggingReplica()]
    with CaptureQueriesContext(connections["replica"]) as on_replica:
        recompute()
        favourite(readers.d, post[1])
        refresh()
    assert list(on_replica) == []
    assert related_items(post[1]) == recommended_for(a, Post) == similar_users(a, Post) == []

    catch_up()
    block(post[1], post[2])
    with CaptureQueriesContext(connections["default"]) as on_primary:
        assert related_items(post[1])[0] == recommended_from([post[1]])[0] == post[2]
        assert sources(recommended_for(a, Post)) == ["recommended"] * 3
        assert sources(recommended_for(None, Post, count=1)) == ["popular"]
        assert similar_users(a, Post)[0] == readers.b
        assert explain(a, post[4]).because
        assert explain(post[1], post[2]).shared_fans == 2
    assert list(on_primary) == []
    catch_up()
    assert post[2] not in related_items(post[1])

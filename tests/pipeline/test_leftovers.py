"""Stored lists after a user has left, a dump has been loaded, or a declaration has gone."""

import json
from io import StringIO

import pytest
from django.contrib.auth.models import User
from django.contrib.contenttypes.models import ContentType
from django.core.management import call_command
from django.db import connection

from django_jaccard_rec.models import ListKind, RunResult, StoredList
from django_jaccard_rec.pipeline.runs.runner import Recomputer
from django_jaccard_rec.registry import recommenders
from django_jaccard_rec.shortcuts import bulk_favourite, related_items
from tests.factories import PostFactory, UserFactory
from tests.pipeline.helpers import recompute, stored
from tests.reading.helpers import tagged
from tests.testapp.models import Post

pytestmark = pytest.mark.django_db


def delete_by_sql(user):
    for table, column in [("jaccard_rec_favourite", "user_id"), ("auth_user", "id")]:
        connection.cursor().execute(f"DELETE FROM {table} WHERE {column} = %s", [user.pk])
    PostFactory()  # Any change brings a run.


@pytest.mark.parametrize("warm", [False, True])
@pytest.mark.parametrize(
    "remove",
    [
        User.delete,
        delete_by_sql,
        lambda user: User.objects.filter(pk=user.pk).update(is_active=False),
    ],
    ids=["deleted", "deleted by SQL", "deactivated"],
)
def test_a_user_who_has_left_is_in_no_list_after_a_partial_run(declare, remove, warm):
    recomputer = Recomputer(declare(Post), warm=warm)
    post, users = PostFactory(), UserFactory.create_batch(5)
    bulk_favourite((user, post) for user in users)
    recomputer.run()
    gone = users[0].pk
    assert gone in dict(stored(Post, ListKind.SIMILAR_USERS)[users[1].pk])
    remove(users[0])
    assert recomputer.has_work()
    assert not recomputer.run(full=False).full
    similar = stored(Post, ListKind.SIMILAR_USERS)
    assert {*similar, *(key for entries in similar.values() for key, _ in entries)} == {
        user.pk for user in users[1:]
    }


def test_a_partial_run_that_misses_a_key_removes_its_links():
    post = tagged("old")
    recompute("testapp.Post")
    connection.cursor().execute("DELETE FROM testapp_post")
    recompute("testapp.Post", changed=True)
    (heir,) = Post.objects.bulk_create([Post(pk=post.pk)])
    assert heir.tags.names() == []


@pytest.mark.parametrize("base_manager", [False, True])
def test_a_dump_holds_no_list_and_the_next_run_fills_them(tmp_path, request, base_manager):
    request.addfinalizer(ContentType.objects.clear_cache)
    one, two = tagged("tea"), tagged("tea")
    recompute()
    dump = tmp_path / "dump.json"
    options = {"natural_foreign": True, "all": base_manager, "output": dump, "stdout": StringIO()}
    call_command("dumpdata", "jaccard_rec", **options)
    dumped = {row["model"].removeprefix("jaccard_rec.") for row in json.loads(dump.read_text())}
    assert dumped == {"tag", "taggeditem", "run"}

    for derived in (StoredList, RunResult):
        derived.objects.all().delete()
    call_command("loaddata", dump, verbosity=0)
    recompute("testapp.Post", changed=True)
    assert related_items(one) == [two]


def test_lists_do_not_depend_on_the_ids_of_content_types(request):
    request.addfinalizer(ContentType.objects.clear_cache)
    one, two = tagged("tea"), tagged("tea")
    recompute()
    ContentType.objects.filter(app_label="testapp").delete()
    ContentType.objects.clear_cache()
    assert related_items(one) == [two]


def test_the_lists_of_a_recommender_that_is_gone_are_removed(declare, monkeypatch):
    declare(Post, name="other")
    tagged("tea")
    recompute("testapp.Post")
    assert stored(Post, name="other")
    monkeypatch.delitem(recommenders, (Post, "other"))
    recompute("testapp.Post")
    assert (stored(Post, name="other"), len(stored(Post))) == ({}, 1)

"""What each database, a pooler or a router would otherwise trip over."""

import sqlite3

import pytest
from django.db import IntegrityError, connection, transaction
from django.test.utils import CaptureQueriesContext
from django.utils.connection import ConnectionDoesNotExist

from django_jaccard_rec.db.bulk import insert_rows
from django_jaccard_rec.features import Tags
from django_jaccard_rec.models import Dismissal, Favourite, Tag, TaggedItem
from django_jaccard_rec.pipeline.data.catalogue import Catalogue
from django_jaccard_rec.recommenders import Scoring
from django_jaccard_rec.shortcuts import bulk_favourite, bulk_tag, score_unsaved
from tests.factories import PostFactory, UserFactory
from tests.pipeline.helpers import everything_stored, recompute, stored, written
from tests.testapp.models import Post

pytestmark = pytest.mark.django_db


@pytest.mark.skipif(connection.vendor != "sqlite", reason="SQLite's limit.")
def test_a_run_keeps_within_999_variables(declare):
    declare(Post, scoring=Scoring(min_score=0))
    posts, user = Post.objects.bulk_create(Post() for _ in range(1100)), UserFactory()
    usual = connection.connection.setlimit(sqlite3.SQLITE_LIMIT_VARIABLE_NUMBER, 999)
    try:
        bulk_favourite((user, post) for post in posts)
        recompute("testapp.Post")
        bulk_tag((post, f"tag {post.pk // 2}") for post in posts)
        recompute("testapp.Post", changed=True)
        assert len(stored(Post)) == 1100
        unknown = [f"new {n}" for n in range(999)]
        assert score_unsaved(Post(), tags=[f"tag {posts[5].pk // 2}", *unknown])
        Post.objects.update(published=False)
        recompute("testapp.Post", changed=True)
        assert stored(Post) == {}
    finally:
        connection.connection.setlimit(sqlite3.SQLITE_LIMIT_VARIABLE_NUMBER, usual)


def test_an_error_in_a_large_insert_is_djangos_own():
    with pytest.raises(IntegrityError), transaction.atomic():
        insert_rows(Tag, ["folded", "name", "slug"], [("a", "a", "a")] * 500, using="default")


@pytest.mark.skipif(connection.vendor != "postgresql", reason="PgBouncer's limit.")
def test_a_run_opens_no_server_side_cursor():
    names = []

    def note(execute, sql, params, many, context):
        names.append(getattr(context["cursor"].cursor, "name", None))
        return execute(sql, params, many, context)

    PostFactory().tags.add("tea")
    with connection.execute_wrapper(note):
        recompute()
        PostFactory().tags.add("tea")
        recompute(changed=True)
    assert set(names) == {None}


@pytest.mark.parametrize("table", [TaggedItem, Favourite, Dismissal])
def test_each_table_is_read_where_the_router_puts_it(declare, settings, table):
    class Router:
        def db_for_write(self, model, **hints):
            return "elsewhere" if model is table else None

    PostFactory()
    settings.DATABASE_ROUTERS = [Router()]
    with pytest.raises(ConnectionDoesNotExist, match="elsewhere"):
        Catalogue.read(declare(Post))


def test_a_link_table_with_no_row_for_the_model_is_not_asked_batch_by_batch(declare, monkeypatch):
    monkeypatch.setattr("django_jaccard_rec.pipeline.data.columns.ITEMS_PER_QUERY", 2)
    asked = []
    for more in (7, 14):
        PostFactory.create_batch(more)
        with CaptureQueriesContext(connection) as queries:
            Catalogue.read(declare(Post))
        asked.append(sum("jaccard_rec_" in query["sql"] for query in queries))
    assert asked[0] == asked[1]


def test_an_item_may_have_more_tags_than_mysql_would_join(declare):
    if connection.vendor == "mysql":
        with connection.cursor() as cursor:
            cursor.execute("SET group_concat_max_len = 1024")  # MySQL's default; MariaDB's is more.
    post = PostFactory()
    bulk_tag((post, str(number)) for number in range(1000))
    (tags,) = Tags().read(declare(Post), [post.pk], None).values()
    assert sorted(tags) == sorted(Tag.objects.values_list("pk", flat=True))


@pytest.mark.django_db(transaction=True)
def test_behaviour_read_in_ranges_by_two_threads_gives_the_same_lists(monkeypatch):
    posts, users = PostFactory.create_batch(6), UserFactory.create_batch(7)
    bulk_favourite((user, post) for at, user in enumerate(users) for post in posts[at % 3 :][:4])
    recompute("testapp.Post", threads=1)
    expected = everything_stored(Post)
    monkeypatch.setattr("django_jaccard_rec.pipeline.data.behaviour.ROWS_PER_QUERY", 4)
    recompute("testapp.Post", threads=2)
    assert (everything_stored(Post), written()) == (expected, 0)
    assert any(expected[-1].values())


@pytest.mark.parametrize("count", [1, 1000, 1332, 1333])
def test_an_insert_keeps_every_row_and_their_order(count):
    names = [f"tag-{number}" for number in range(count)]
    insert_rows(Tag, ["folded", "name", "slug"], [(name,) * 3 for name in names], using="default")

    assert list(Tag.objects.order_by("pk").values_list("name", flat=True)) == names

"""What each database, a pooler or a router would otherwise trip over."""

import sqlite3

import pytest
from django.db import IntegrityError, connection, transaction
from django.utils.connection import ConnectionDoesNotExist

from django_jaccard_rec.bulk import insert_rows
from django_jaccard_rec.models import Dismissal, Favourite, Tag, TaggedItem
from django_jaccard_rec.pipeline.catalogue import Catalogue
from django_jaccard_rec.shortcuts import bulk_favourite, bulk_tag, score_unsaved
from tests.factories import PostFactory, UserFactory
from tests.pipeline.helpers import recompute, stored
from tests.testapp.models import Post

pytestmark = pytest.mark.django_db


@pytest.mark.skipif(connection.vendor != "sqlite", reason="SQLite's limit.")
def test_a_run_keeps_within_999_variables():
    posts, user = Post.objects.bulk_create(Post() for _ in range(1100)), UserFactory()
    usual = connection.connection.setlimit(sqlite3.SQLITE_LIMIT_VARIABLE_NUMBER, 999)
    try:
        bulk_favourite((user, post) for post in posts)
        recompute("testapp.Post")
        bulk_tag((post, f"tag {post.pk // 2}") for post in posts)
        recompute("testapp.Post", changed=True)
        assert len(stored(Post)) == 1100
        assert score_unsaved(Post(), tags=[f"tag {posts[0].pk // 2 + n}" for n in range(1000)])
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

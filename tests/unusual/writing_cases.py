"""Run by `test_unusual_projects`, in a process with this project's settings."""

import pytest
from django.core.exceptions import ImproperlyConfigured
from django.core.management import call_command
from django.core.management.base import SystemCheckError
from django.db import connections
from django.test.utils import CaptureQueriesContext

from django_jaccard_rec.checks.databases import check_databases
from django_jaccard_rec.favourites import bulk_favourite, dismiss, favourite, unfavourite
from django_jaccard_rec.models import Dismissal, Favourite, ListKind, StoredList, TaggedItem
from django_jaccard_rec.shortcuts import pin
from django_jaccard_rec.tags import bulk_tag, merge_tags, rename_tag
from django_jaccard_rec.tracking.orphans import sweep, sweep_unregistered
from tests.factories import EVERY_KIND_OF_KEY, PostFactory, UserFactory
from tests.testapp.models import Post
from tests.tracking.test_orphans import store_list
from tests.unusual.models import Album, Song

pytestmark = pytest.mark.django_db(databases="__all__")


class LaggingReplica:
    """The replica has the tables, and never gets a row."""

    def db_for_read(self, model, **hints):
        return "default" if model._meta.app_label == "contenttypes" else "replica"

    def db_for_write(self, model, **hints):
        return "default"


class LinksElsewhere:
    def db_for_read(self, model, **hints):
        return "default" if model._meta.app_label == "testapp" else "replica"

    db_for_write = db_for_read


def test_the_project_passes_its_checks():
    call_command("check")


@pytest.mark.parametrize("make", EVERY_KIND_OF_KEY)
def test_users_favourite_dismiss_and_leave(make):
    leaving, staying = UserFactory.create_batch(2)
    item = make()
    favourite(leaving, item)
    dismiss(leaving, item)
    bulk_favourite([(leaving, item), (staying, item)])
    store_list(type(item), ListKind.RECOMMENDED, type(item), leaving)
    assert Favourite.objects.of_object(item).count() == 2
    leaving.delete()
    assert Favourite.objects.get().user == staying
    assert not Dismissal.objects.exists()
    assert not StoredList.objects.exists()
    unfavourite(staying, item)
    assert not Favourite.objects.exists()


def test_a_database_cascade_leaves_orphans_for_the_sweep():
    album = Album.objects.create()
    direct, cascaded = (Song.objects.create(album=album) for _ in range(2))
    bulk_tag([(direct, "a"), (cascaded, "a")])
    direct.delete()
    assert Song.objects.get(tags__name="a") == cascaded
    album.delete()
    assert TaggedItem.objects.count() == 1
    sweep_unregistered()
    assert not TaggedItem.objects.exists()


def test_writes_never_consult_a_lagging_replica(settings):
    user, (post, doomed) = UserFactory(), PostFactory.create_batch(2)
    settings.DATABASE_ROUTERS = [LaggingReplica()]
    with CaptureQueriesContext(connections["replica"]) as on_replica:
        post.tags.add("a", "b")
        post.tags.set(["b", "c", "d"])
        bulk_tag([(post, "c"), (doomed, "c")])
        merge_tags(["c"], into=rename_tag("b", "e"))
        favourite(user, post)
        unfavourite(user, post)
        bulk_favourite([(user, doomed)])
        doomed.delete()
        sweep(Post)
    assert list(on_replica) == []
    assert post.tags.names() == []
    assert [tag.name for tag in post.tags.using("default")] == ["d", "e"]
    assert TaggedItem.objects.using("default").count() == 2
    assert not Favourite.objects.using("default").exists()


def test_items_and_links_in_different_databases_are_refused(settings):
    post, user = PostFactory(), UserFactory()
    settings.DATABASE_ROUTERS = [LinksElsewhere()]
    for write in (lambda: post.tags.add("a"), lambda: bulk_favourite([(user, post)])):
        with pytest.raises(ImproperlyConfigured, match="written to the database 'default', but"):
            write()
    assert not TaggedItem.objects.exists()
    with pytest.raises(SystemCheckError, match="E020"):
        call_command("check")


def test_a_replica_without_this_apps_tables_is_refused(settings):
    class PartialReplica(LaggingReplica):
        def allow_migrate(self, db, app_label, **hints):
            return db == "default" or app_label != "jaccard_rec"

    settings.DATABASE_ROUTERS = [PartialReplica()]
    with pytest.raises(SystemCheckError, match="read from 'replica', which lacks jaccard_rec"):
        call_command("check")


def test_an_unsupported_database_is_refused(monkeypatch):
    post = PostFactory()
    monkeypatch.setattr(connections["default"], "vendor", "oracle")
    assert [error.id for error in check_databases()] == ["jaccard_rec.E021"]
    with pytest.raises(ImproperlyConfigured, match="does not support"):
        post.tags.add("a")


def test_an_object_of_another_database_has_no_links_and_takes_none():
    post, other, user = *PostFactory.create_batch(2), UserFactory()
    post.tags.add("a")
    favourite(user, post)
    twin = Post.objects.using("replica").create(pk=post.pk)
    stranger = type(user).objects.using("replica").create(pk=user.pk)
    for write in (
        lambda: twin.tags.add("b"),
        twin.tags.clear,
        lambda: bulk_tag([(post, "b"), (twin, "b")]),
        lambda: unfavourite(user, twin),
        lambda: bulk_favourite([(stranger, other)]),
        lambda: pin(other, twin),
    ):
        with pytest.raises(ValueError, match="comes from the database 'replica'"):
            write()
    assert (twin.tags.names(), twin.favourites.count()) == ([], 0)
    assert Post.objects.using("replica").prefetch_related("tags").get().tags.names() == []
    twin.delete()
    stranger.delete()
    assert (post.tags.names(), Favourite.objects.count()) == (["a"], 1)


def test_an_object_read_from_a_replica_takes_links(settings):
    post = PostFactory()
    Post.objects.using("replica").bulk_create([Post(pk=post.pk)])
    settings.DATABASE_ROUTERS = [LaggingReplica()]
    Post.objects.get().tags.add("a")
    assert TaggedItem.objects.using("default").count() == 1

"""What a run's record says when things go wrong, and the locks that keep runs apart."""

import logging
from datetime import timedelta

import pytest
from django.core.management import CommandError
from django.db import connection, connections
from django.utils import timezone

from django_jaccard_rec.db.keys import type_id
from django_jaccard_rec.db.locks import is_held, try_lock
from django_jaccard_rec.features import Feature
from django_jaccard_rec.models import Run
from tests.factories import PostFactory
from tests.pipeline.helpers import recompute
from tests.testapp.models import Post

pytestmark = pytest.mark.django_db
on_postgresql = pytest.mark.skipif(connection.vendor != "postgresql", reason="PostgreSQL's own.")


def broken(self):
    raise RuntimeError("no such section")


def test_an_error_in_get_queryset_is_recorded_with_no_change_waiting(declare):
    declare(Post)
    recompute("testapp.Post")
    declare(Post, get_queryset=broken)
    with pytest.raises(CommandError):
        recompute("testapp.Post", changed=True)
    last = Run.objects.latest("pk")
    assert (last.status, last.error) == ("failed", "RuntimeError: no such section")


def test_failed_runs_do_not_pile_up(declare):
    declare(Post, get_queryset=broken)
    Run.objects.bulk_create(Run(model_id=type_id(Post), status="failed") for _ in range(150))
    with pytest.raises(CommandError):
        recompute("testapp.Post")
    assert Run.objects.count() == 101


def test_a_killed_run_keeps_its_duration():
    then = timezone.now() - timedelta(hours=1)
    killed = Run.objects.create(model_id=type_id(Post), started=then, updated=then)
    recompute("testapp.Post")
    killed.refresh_from_db()
    assert (killed.status, killed.updated) == ("failed", then)


def test_an_error_names_its_item_and_can_be_stored(declare):
    class Faulty(Feature):
        def terms_of(self, obj):
            raise ValueError("bad \x00 \ud800")

    declare(Post, features=[Faulty()])
    post = PostFactory()
    with pytest.raises(CommandError):
        recompute("testapp.Post")
    assert Run.objects.get().error == (
        rf"ValueError: bad \x00 \ud800 Faulty() was reading testapp.Post {post.pk}."
    )


@pytest.fixture
def reconfigure(monkeypatch):
    """Change the settings that the next lock's connection is made with."""

    def reconfigure(name=None, **options):
        settings = connections.settings["default"]
        changed = {"NAME": name or settings["NAME"], "OPTIONS": {**settings["OPTIONS"], **options}}
        monkeypatch.setitem(connections.settings, "default", {**settings, **changed})

    return reconfigure


@pytest.mark.skipif(connection.vendor == "sqlite", reason="Its locks are files.")
def test_a_lock_holds_under_another_name_of_the_database(reconfigure):
    option = "dbname" if connection.vendor == "postgresql" else "database"
    with try_lock("one"):
        reconfigure("alias", **{option: connection.settings_dict["NAME"]})
        assert (is_held("one"), is_held("other")) == (True, False)


@on_postgresql
@pytest.mark.django_db(transaction=True)
def test_two_schemas_have_locks_of_their_own(reconfigure):
    with connection.cursor() as cursor:
        cursor.execute("CREATE SCHEMA tenant CREATE TABLE jaccard_rec_run ()")
        try:
            with try_lock("one"):
                reconfigure(options="-c search_path=tenant")
                assert not is_held("one")
        finally:
            cursor.execute("DROP SCHEMA tenant CASCADE")


@on_postgresql
def test_a_lock_outlasts_the_servers_timeouts(reconfigure):
    names = ["idle_in_transaction_session_timeout"]
    names += ["transaction_timeout"] if connection.pg_version >= 170000 else []
    reconfigure(options=" ".join(f"-c {name}=300" for name in names))
    with try_lock("one"):
        connection.cursor().execute("SELECT pg_sleep(0.5)")
        assert is_held("one")


@on_postgresql
def test_a_lock_goes_back_to_a_pool_without_a_warning(reconfigure, caplog):
    reconfigure(pool={"min_size": 1, "max_size": 2})
    caplog.set_level(logging.WARNING)
    try:
        with try_lock("one"):
            assert is_held("one")
        assert not is_held("one")
    finally:
        connections.create_connection("default").close_pool()
    assert not caplog.records

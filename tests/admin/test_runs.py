from datetime import timedelta

import pytest
from django.core.management import CommandError, call_command
from django.utils import timezone

from django_jaccard_rec.db.keys import type_id
from django_jaccard_rec.db.locks import is_held, try_lock
from django_jaccard_rec.models import Run
from tests.admin.pages import INDEX, RUNS, parse, texts
from tests.reading.helpers import recompute, tagged
from tests.testapp.models import Book, Post


def record(model=Post, **fields):
    return Run.objects.create(model_id=type_id(model), **fields)


def outcomes(client, url=RUNS, **query):
    return texts(parse(client.get(url, query)), ".rec-state")


def test_a_run_shows_its_stages_and_cannot_be_changed(admin_client):
    tagged("a")
    recompute()
    url = f"{RUNS}{Run.objects.get().pk}/"
    assert "related items" in texts(parse(admin_client.get(f"{url}change/")), ".rec-stages td")
    for page in [f"{url}change/", f"{url}delete/", f"{RUNS}add/"]:
        assert admin_client.post(page, {"post": "yes"}).status_code == 403


def test_a_killed_run_counts_as_failed(editor):
    run = record()
    with try_lock(run.lock_name):
        assert outcomes(editor, status="running") == ["running"]
        assert outcomes(editor, status="failed") == []
    assert outcomes(editor, status="running") == []
    assert outcomes(editor, status="failed") == ["failed"]
    for url in [INDEX, f"{RUNS}{run.pk}/change/"]:
        assert outcomes(editor, url) == ["failed"]
        assert "Its process died" in editor.get(url).text


def test_a_killed_run_keeps_its_duration(editor):
    started = timezone.now() - timedelta(hours=1)
    url = f"{RUNS}{record(started=started, updated=started + timedelta(seconds=3)).pk}/change/"
    for _ in range(2):
        assert texts(parse(editor.get(url)), ".field-seconds .readonly") == ["3.00"]
        recompute()


def test_a_recommender_that_raises_with_no_change_waiting_shows_as_failed(editor, declare):
    tagged("a")
    recompute()
    declare(Post, get_queryset=lambda self: 1 / 0)
    with pytest.raises(CommandError):
        call_command("recompute_recommendations", "testapp.Post", changed=True, verbosity=0)
    assert outcomes(editor, INDEX) == ["failed"]


def test_only_unfinished_runs_are_probed(editor, monkeypatch):
    probes = []
    monkeypatch.setattr(
        "django_jaccard_rec.models.runs.is_held", lambda name: probes.append(name) or is_held(name)
    )
    for status in Run.Status.values + [Run.Status.SUCCEEDED] * 5:
        record(status=status)
    assert len(outcomes(editor)) == 8
    assert len(probes) == 1


def test_attempts_are_listed_under_their_parent(editor):
    whole = record(shard=0, shards=2)
    record(parent=whole, shard=2, shards=2)
    done = record(parent=whole, shard=1, shards=2, status=Run.Status.SUCCEEDED)
    assert texts(parse(editor.get(RUNS)), ".field-scope") == ["full run in 2 shards"]
    assert outcomes(editor, f"{RUNS}{whole.pk}/change/") == ["running", "succeeded", "failed"]
    assert f"{RUNS}{whole.pk}/change/" in editor.get(f"{RUNS}{done.pk}/change/").text


def test_filtering_by_model(admin_client):
    record(Post, status=Run.Status.SUCCEEDED)
    record(Book, status=Run.Status.FAILED)
    assert outcomes(admin_client, of="testapp.book") == ["failed"]
    assert outcomes(admin_client, of="testapp.nothing") == []

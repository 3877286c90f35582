import subprocess
import threading
import time

import pytest
from django.core.cache import cache
from django.db import connection
from django.tasks import task_backends
from playwright.sync_api import expect

from django_jaccard_rec.db.keys import type_id
from django_jaccard_rec.db.locks import try_lock
from django_jaccard_rec.models import Change, Run
from django_jaccard_rec.panel import refresh
from django_jaccard_rec.registry import recommender_for
from django_jaccard_rec.shortcuts import related_items
from tests.admin.pages import INDEX, parse, press, scores_url, texts
from tests.faults.test_tasks import DUMMY
from tests.reading.helpers import tagged
from tests.testapp.models import Post


@pytest.fixture
def pair(transactional_db):
    cache.clear()
    return tagged("a"), tagged("a", title="Other")


@pytest.fixture
def queue(pair, settings):
    settings.TASKS = {"default": {"BACKEND": DUMMY}}
    settings.JACCARD_REC_REFRESH_DELAY = 600
    return task_backends["default"].results


def early(queue):
    return [result for result in queue if result.task.run_after.timestamp() < time.time() + 10]


def test_with_no_cron_or_worker_the_list_fills_by_itself(
    pair, editor, open_page, monkeypatch, tmp_path
):
    database = connection.settings_dict
    source = f"from tests.settings import *\nDATABASES = {{'default': {database!r}}}"
    (tmp_path / "same_database.py").write_text(source)
    monkeypatch.syspath_prepend(tmp_path)
    monkeypatch.setenv("DJANGO_SETTINGS_MODULE", "same_database")
    page = open_page(scores_url(pair[0]), editor)
    expect(page.get_by_text("Waiting for the next refresh:")).to_be_visible()
    page.get_by_role("button", name="Refresh now").dblclick()
    expect(page.locator(".rec-status")).to_have_text("The refresh has finished.", timeout=300_000)
    expect(page.get_by_role("button", name="Pin: Other")).to_be_visible()
    expect(page.locator(".rec-notice")).to_have_count(0)
    assert Run.objects.count() == 1


def test_with_a_task_queue_presses_share_one_early_task(pair, queue, editor, monkeypatch):
    monkeypatch.delattr(subprocess, "Popen")
    assert "asked for" in texts(parse(press(editor, pair[0], "refresh", "")), ".messagelist")[0]
    editor.post(INDEX, {"refresh": "testapp.Post"})
    [result] = early(queue)
    assert not Run.objects.exists()
    result.task.call(*result.args)
    assert related_items(pair[0]) == [pair[1]]


def test_refreshing_needs_permission_to_pin_or_to_edit(pair, queue, staff):
    viewer = staff("view_storedlist", "view_post", "view_run")
    assert press(viewer, pair[0], "refresh", "").status_code == 403
    assert viewer.post(INDEX, {"refresh": "testapp.Post"}).status_code == 403
    pinner = staff("view_storedlist", "change_override")
    assert pinner.post(INDEX, {"refresh": "testapp.Post"}).status_code == 403
    assert not queue
    press(staff("view_storedlist", "change_post"), pair[0], "refresh", "")
    assert len(early(queue)) == 1


def wait_in_thread():
    def wait():
        refresh.refresh_when_free(recommender_for(Post))
        connection.close()

    thread = threading.Thread(target=wait)
    thread.start()
    return thread


def test_one_process_outwaits_a_run_in_progress_and_others_leave(pair, monkeypatch):
    monkeypatch.setattr(refresh, "_DELAY", 0)
    run = Run.objects.create(model_id=type_id(Post))
    with try_lock(run.lock_name):
        threads = [wait_in_thread() for _ in range(3)]
        while sum(thread.is_alive() for thread in threads) > 1:
            time.sleep(0.05)
        time.sleep(1)  # Longer than `--changed` would wait.
        assert related_items(pair[0]) == []
    for thread in threads:
        thread.join()
    assert related_items(pair[0]) == [pair[1]]


def test_on_a_large_site_a_worker_gets_the_first_turn(pair, monkeypatch):
    monkeypatch.setattr(refresh, "_DELAY", 0)
    monkeypatch.setattr(refresh, "_MANY_ITEMS", 1)
    thread = wait_in_thread()
    thread.join(0.5)
    Change.objects.all().delete()  # As a worker's run would.
    thread.join()
    assert not Run.objects.exists()

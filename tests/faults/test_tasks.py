from datetime import timedelta

import pytest
from django.core.cache import cache
from django.core.checks import run_checks
from django.db import transaction
from django.tasks import task_backends
from django.utils import timezone

from django_jaccard_rec.db.keys import type_id
from django_jaccard_rec.models import Change, Run
from django_jaccard_rec.pipeline.runs.records import admitted
from tests.factories import PostFactory, ProductFactory
from tests.sandbox.site import Site
from tests.testapp.models import Post

DUMMY = "django.tasks.backends.dummy.DummyBackend"
IMMEDIATE = "django.tasks.backends.immediate.ImmediateBackend"


@pytest.fixture
def queue(settings, transactional_db):
    settings.TASKS = {"default": {"BACKEND": DUMMY}}
    settings.JACCARD_REC_REFRESH_DELAY = 600
    cache.clear()
    return task_backends["default"].results


def work(result):
    result.task.call(*result.args)


def test_a_burst_of_changes_enqueues_one_task_for_each_model(queue):
    one, other = PostFactory.create_batch(2)
    one.tags.add("django")
    other.tags.add("django")
    ProductFactory()

    assert [result.args for result in queue] == [["testapp.Post"], ["testapp.Product"]]
    assert queue[0].task.run_after > timezone.now() + timedelta(seconds=500)
    assert not Run.objects.exists()
    work(queue[0])
    assert one.related_items() == [other]


def test_a_change_after_the_delay_enqueues_another(queue):
    PostFactory()
    cache.clear()
    PostFactory()

    assert len(queue) == 2


def test_it_is_enqueued_on_commit_and_not_on_rollback(queue):
    with transaction.atomic():
        PostFactory()
        transaction.set_rollback(True)
    with transaction.atomic():
        PostFactory()
        assert queue == []

    assert len(queue) == 1


def test_nothing_is_enqueued_without_the_setting(queue, settings):
    del settings.JACCARD_REC_REFRESH_DELAY
    PostFactory()

    assert queue == []
    assert run_checks(tags=["jaccard_rec"]) == []


def test_a_task_that_meets_another_run_comes_back_later(queue):
    PostFactory()
    cache.clear()

    with admitted(Run(model_id=type_id(Post)), 0, print):
        work(queue[0])

    assert len(queue) == 2
    assert Change.objects.exists()


def test_a_failure_to_enqueue_spares_the_save_and_the_next_change_tries_again(queue, settings):
    PostFactory()
    cache.clear()
    settings.TASKS = {"default": {"BACKEND": DUMMY, "QUEUES": ["mail"]}}
    PostFactory()
    settings.TASKS = {"default": {"BACKEND": DUMMY}}
    PostFactory()

    assert Post.objects.count() == 3
    assert len(task_backends["default"].results) == 1


@pytest.mark.parametrize(
    ("backend", "delay", "cause"),
    [
        (IMMEDIATE, 5, "can defer"),
        ("no.such.Backend", 5, "no.such.Backend"),
        (DUMMY, 0, "not 0"),
        (DUMMY, "5", "not '5'"),
        (DUMMY, True, "not True"),
    ],
)
def test_a_bad_set_up_is_reported_and_computes_nothing(
    queue, settings, caplog, backend, delay, cause
):
    assert run_checks(tags=["jaccard_rec"]) == []
    settings.TASKS = {"default": {"BACKEND": backend}}
    settings.JACCARD_REC_REFRESH_DELAY = delay

    PostFactory()

    assert cause in caplog.text
    assert Change.objects.exists()
    assert not Run.objects.exists()
    [error] = run_checks(tags=["jaccard_rec"])
    assert error.id == "jaccard_rec.E012"
    assert cause in error.msg


def test_enqueueing_does_not_import_the_pipeline():
    script = (
        "import django, sys; django.setup(); import django_jaccard_rec.contrib.tasks\n"
        "print({'numpy', 'django_jaccard_rec.pipeline'} & set(sys.modules))"
    )

    assert Site("sqlite://:memory:").python("-c", script) == "set()\n"

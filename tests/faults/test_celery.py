import pytest
from celery.exceptions import Retry

from django_jaccard_rec.contrib.celery import recompute_in_shards, recompute_shard
from django_jaccard_rec.db.keys import type_id
from django_jaccard_rec.db.locks import try_lock
from django_jaccard_rec.models import Run
from django_jaccard_rec.pipeline.runs.shards import MOST_ATTEMPTS, run_shard
from django_jaccard_rec.registry import recommender_for
from tests.faults import fanout
from tests.faults.servers import redis
from tests.testapp.models import Post


def test_lost_shards_are_retried_until_one_proves_poisonous(play):
    with redis() as broker:
        faults = ["child", "worker", "poison"]
        found = play(fanout.fan_out, broker=broker, faults=faults)

    recovered = {
        "runs": 1,
        "status": "succeeded",
        "error": "",
        "lost attempts": 1,
        "broken lists": 0,
        "same as one process": True,
    }
    assert found["child"] == found["worker"] == recovered
    assert found["poison"].pop("lost attempts") >= MOST_ATTEMPTS
    assert found["poison"] == {
        "runs": 1,
        "status": "failed",
        "error": "Shard 2 was lost 4 times.",
        "broken lists": 0,
        "same as one process": False,
    }


@pytest.mark.django_db
def test_a_finished_run_ends_an_earlier_one_that_the_queue_forgot():
    forgotten, run, later = (
        Run.objects.create(model_id=type_id(Post), shard=0, shards=2) for _ in range(3)
    )

    for shard in (1, 1, 2, 2):
        run_shard(recommender_for(Post), run.pk, shard, threads=1)

    statuses = dict(Run.objects.filter(parent=None).values_list("pk", "status"))
    assert statuses == {forgotten.pk: "failed", run.pk: "succeeded", later.pk: "running"}
    assert run.attempts.count() == 2


@pytest.mark.django_db
def test_a_shard_that_must_wait_goes_back_to_the_queue_and_uses_no_attempt():
    run = Run.objects.create(model_id=type_id(Post), shard=Run.WHOLE, shards=1)
    recompute_shard.push_request(retries=50, called_directly=False, is_eager=True, args=[])
    try:
        with try_lock(Run(model_id=run.model_id).lock_name), pytest.raises(Retry) as retry:
            recompute_shard.run("testapp.Post", run.pk, 1, 1, waits=50)
    finally:
        recompute_shard.pop_request()
    run.refresh_from_db()
    assert (retry.value.sig.kwargs, run.status, run.attempts.count()) == (
        {"waits": 51},
        "running",
        0,
    )


@pytest.mark.parametrize(
    ("arguments", "message"),
    [([0], "shards must be"), ([1001], "to 1000"), (["4"], "not '4'"), ([4, -1], "threads must")],
)
def test_bad_arguments_are_refused_before_anything_is_sent(arguments, message):
    with pytest.raises(ValueError, match=message):
        recompute_in_shards(Post, *arguments)

"""A full run, spread over Celery workers. Name this module in Celery's `imports` setting."""

from typing import Any

from celery import shared_task
from django.db import router, transaction
from django.db.models import Model

from django_jaccard_rec.db.keys import type_id
from django_jaccard_rec.limits import MAX_SHARDS
from django_jaccard_rec.models import Run
from django_jaccard_rec.pipeline.runs.records import Busy, describe
from django_jaccard_rec.pipeline.runs.runner import LONG_WAIT
from django_jaccard_rec.pipeline.runs.shards import MOST_ATTEMPTS, fail, run_shard
from django_jaccard_rec.registry import recommender_for

__all__ = ["recompute_in_shards"]

_SECONDS_BETWEEN_TRIES = 10


@shared_task(name="jaccard_rec.recompute_in_shards")  # type: ignore[untyped-decorator]
def recompute_in_shards(model: type[Model] | str, shards: int, threads: int | None = None) -> int:
    """Send one task per shard, and return the id of the `Run` that records them all.

    `model` is a class or a label, such as "shop.Product:bought" for a named list. `shards` is the
    number of tasks, and `threads` the cores that each may use: by default, all.
    """
    recommender = recommender_for(model)
    if not isinstance(shards, int) or not 1 <= shards <= MAX_SHARDS:
        raise ValueError(f"shards must be a whole number from 1 to {MAX_SHARDS}, not {shards!r}.")
    if threads is not None and not (isinstance(threads, int) and threads >= 1):
        raise ValueError(f"threads must be a whole number of 1 or more, or None, not {threads!r}.")
    run = Run.objects.create(
        model_id=type_id(recommender.model), name=recommender.name, shard=Run.WHOLE, shards=shards
    )

    def send() -> None:
        try:
            recompute_shard.delay(recommender.label, run.pk, 1, threads)
        except Exception as error:
            fail(run.pk, f"Its shards could not be sent: {error}")
            raise

    transaction.on_commit(send, using=router.db_for_write(Run))
    return run.pk


# Acknowledged only when done, so the broker hands a lost shard to another worker.
@shared_task(  # type: ignore[untyped-decorator]
    name="jaccard_rec.recompute_shard",
    bind=True,
    acks_late=True,
    reject_on_worker_lost=True,
    ignore_result=True,
    max_retries=None,
)
def recompute_shard(
    task: Any, label: str, run_id: int, shard: int, threads: int | None, waits: int = 0
) -> None:
    def send_the_others(shards: int) -> None:
        # The first goes alone, so that only one shard reads and indexes the data.
        for other in range(2, shards + 1) if shard == 1 else ():
            recompute_shard.delay(label, run_id, other, threads)

    try:
        run_shard(recommender_for(label), run_id, shard, threads, send_the_others)
    except Exception as error:
        failures = task.request.retries - waits
        if isinstance(error, Busy) and waits * _SECONDS_BETWEEN_TRIES < LONG_WAIT:
            options = {"countdown": _SECONDS_BETWEEN_TRIES, "kwargs": {"waits": waits + 1}}
        elif failures + 1 < MOST_ATTEMPTS:
            options = {"countdown": 4**failures}
        else:
            fail(run_id, f"Shard {shard} failed with {describe(error)}")
            raise
        raise task.retry(**options) from error

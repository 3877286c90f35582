"""The shards of one run, each done wherever a task queue sends it, and recorded as a whole."""

from collections import Counter
from collections.abc import Callable
from typing import Any

from django_jaccard_rec.models import Run
from django_jaccard_rec.pipeline.runs.records import all_runs, finish
from django_jaccard_rec.pipeline.runs.runner import Recomputer
from django_jaccard_rec.recommenders import Recommender

MOST_ATTEMPTS = 4
# A longer wait is left to the queue: RabbitMQ closes the channel of a task that takes half an hour.
_PATIENCE = 2.0


def fail(run_id: int, error: str) -> None:
    finish(all_runs().filter(pk=run_id), error)


def run_shard(
    recommender: Recommender,
    run_id: int,
    shard: int,
    threads: int | None,
    on_prepared: Callable[[int], None] = lambda shards: None,
) -> None:
    """Safe to call again for the same shard, as queues will. Raises `Busy` if it must wait.

    `on_prepared` gets the number of shards, once the others can take over what this one has read.
    """
    whole = all_runs().filter(pk=run_id, status=Run.Status.RUNNING).first()
    if whole is None:
        return
    attempts = all_runs().filter(parent=run_id)
    done = attempts.filter(status=Run.Status.SUCCEEDED)
    if not done.filter(shard=shard).exists():
        # A shard that kills its worker, for want of memory say, would come back for ever.
        if attempts.filter(shard=shard).count() >= MOST_ATTEMPTS:
            fail(run_id, f"Shard {shard} was lost {MOST_ATTEMPTS} times.")
            return
        Recomputer(recommender, threads=threads).run(
            shard=(shard, whole.shards),
            parent=run_id,
            patience=_PATIENCE,
            on_prepared=lambda: on_prepared(whole.shards),
        )
    parts = list({part.shard: part for part in done.order_by("shard")}.values())
    if len(parts) == whole.shards:
        finish(all_runs().filter(pk=run_id), stages=_stages(parts), statistics=_statistics(parts))
        # Nothing else would end a run whose shards the queue has forgotten.
        earlier = all_runs().filter(
            model=whole.model_id, name=whole.name, shard=Run.WHOLE, pk__lt=run_id
        )
        finish(earlier, "A later run finished before all its shards had.")


def _stages(parts: list[Run]) -> list[dict[str, Any]]:
    """Summed over the shards, so the seconds are those of all workers together."""
    totals: dict[str, Counter[str]] = {}
    for part in parts:
        for stage in part.stages:
            figures = {name: value for name, value in stage.items() if name != "name"}
            totals.setdefault(stage["name"], Counter()).update(figures)
    return [{"name": name, **figures} for name, figures in totals.items()]


def _statistics(parts: list[Run]) -> dict[str, Any]:
    """Only the figures that add up over shards."""
    merged = {}
    for kind in parts[0].statistics:
        each = [part.statistics[kind] for part in parts]
        merged[kind] = {
            "owners": sum(one["owners"] for one in each),
            "filled": sum(one["filled"] for one in each),
            "histogram": list(map(sum, zip(*(one["histogram"] for one in each), strict=True))),
        }
    return merged

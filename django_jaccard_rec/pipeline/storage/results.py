"""What goes with a recommender's lists, and removing those that nothing declares any more."""

from typing import Any

from django.db import router
from django.db.models import QuerySet

from django_jaccard_rec.db.bulk import insert_rows
from django_jaccard_rec.db.keys import type_ids_in
from django_jaccard_rec.models import ListKind, Run, RunResult, StoredList
from django_jaccard_rec.models.list_format import target_id
from django_jaccard_rec.pipeline.storage.writer import Writer
from django_jaccard_rec.recommenders import Recommender
from django_jaccard_rec.registry import recommender_for, recommenders

_COLUMNS = ["recommender", "first_run", "estimates"]


def result_of(recommender: Recommender) -> QuerySet[RunResult]:
    return RunResult.objects.using(router.db_for_write(RunResult)).filter(pk=recommender.list_id)


def stored_estimates(recommender: Recommender) -> dict[str, Any]:
    return result_of(recommender).values_list("estimates", flat=True).first() or {}


def store_result(
    recommender: Recommender, run: Run, estimates: dict[str, Any], writer: Writer
) -> None:
    first = [(recommender.list_id, run.parent_id or run.pk, "{}")]
    with writer.transaction():
        # Shards may be here together. On MySQL, `bulk_create` would give each a shared lock on
        # the row, and their updates would deadlock.
        insert_rows(RunResult, _COLUMNS, first, using=writer.using, ignore_conflicts=True)
        result_of(recommender).update(estimates=estimates)
        result_of(recommender).filter(first_run__gt=run.pk).update(first_run=run.pk)


def remove_undeclared(recommender: Recommender, writer: Writer) -> None:
    lists = StoredList.objects.using(writer.using)
    declared = {each.list_id for each in recommenders.values()}
    for list_id in type_ids_in(lists, "recommender"):
        if list_id not in declared:
            with writer.transaction():
                RunResult.objects.using(writer.using).filter(pk=list_id).delete()
                lists.filter(recommender=list_id).delete()
    related = lists.filter(recommender=recommender.list_id, kind=ListKind.RELATED)
    targets = [recommender, *map(recommender_for, recommender.relates_to)]
    for listed in type_ids_in(related, "listed"):
        if listed not in {target_id(target.model) for target in targets}:
            with writer.transaction():
                related.filter(listed=listed).delete()

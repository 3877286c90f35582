"""Computing and storing related items."""

import numpy as np

from django_jaccard_rec.engine.ranking import Lists
from django_jaccard_rec.engine.sets import Array
from django_jaccard_rec.engine.voting import RelatedTable
from django_jaccard_rec.models import ListKind
from django_jaccard_rec.pipeline.data.catalogue import Catalogue
from django_jaccard_rec.pipeline.data.cross_model import joint_space
from django_jaccard_rec.pipeline.data.spaces import Spaces
from django_jaccard_rec.pipeline.runs.job import Job
from django_jaccard_rec.pipeline.runs.state import RunState
from django_jaccard_rec.pipeline.storage.list_store import ListStore, Packed
from django_jaccard_rec.pipeline.storage.statistics import Statistics


def store_related(
    job: Job, state: RunState, spaces: Spaces, owners: Array, table: RelatedTable | None
) -> Array:
    """Returns the items whose lists gained or lost an entry, where that is tracked."""
    store, statistics = state.related, Statistics(state.catalogue.items)
    altered = [owners[:0]]

    def pack(lists: Lists) -> tuple[Lists, Packed]:
        return lists, store.pack(lists, spaces.items.evidence(lists))

    with job.stage("related items", len(owners)) as stage:
        for lists, packed in spaces.items.related(
            owners, job.recommender.stored, job.threads, pack
        ):
            store.put(packed)
            stage.advance(len(lists.owners))
            if job.run.full:
                statistics.add(lists)
            if table:
                table.keep(lists)
            if state.listed:
                altered.append(state.listed.record(lists))
        store.flush()
    if job.run.full:
        job.run.statistics["related"] = statistics.summary()
    return np.concatenate(altered)


def store_across(job: Job, catalogue: Catalogue, others: Catalogue) -> None:
    """Every item's list of another model's items."""
    model, target = job.recommender.model, others.recommender.model
    owners = job.in_shard(catalogue.items)
    with job.stage(f"related {target._meta.label}", len(owners)) as stage:
        space, rows = joint_space(catalogue, others)
        table = job.table(ListKind.RELATED, model, target)
        store = ListStore(
            table, job.writer, catalogue.items, catalogue.fingerprints(), others.items
        )
        job.remove_departed(store)

        def pack(lists: Lists) -> tuple[Packed, int]:
            own_rows = lists.owners - len(others.items)
            return store.pack(lists._replace(owners=own_rows), space.evidence(lists)), len(own_rows)

        for packed, count in space.related(rows[owners], job.recommender.stored, job.threads, pack):
            store.put(packed)
            stage.advance(count)
        store.flush()

"""The order of one run's stages. Full, partial and sharded runs differ in the owners they pick."""

from collections.abc import Collection

from django_jaccard_rec.db.keys import Key
from django_jaccard_rec.engine.threads import side_by_side
from django_jaccard_rec.pipeline.data.catalogue import Catalogue
from django_jaccard_rec.pipeline.data.membership import (
    targets_of,
)
from django_jaccard_rec.pipeline.data.spaces import Spaces
from django_jaccard_rec.pipeline.runs.job import Job
from django_jaccard_rec.pipeline.runs.personal_stage import store_personal
from django_jaccard_rec.pipeline.runs.related_stage import store_across, store_related
from django_jaccard_rec.pipeline.runs.selection import changed_users, reached_items, users_near
from django_jaccard_rec.pipeline.runs.state import RunState
from django_jaccard_rec.pipeline.storage.popular import popular_rows, store_popular
from django_jaccard_rec.pipeline.storage.results import (
    remove_undeclared,
    store_result,
)
from django_jaccard_rec.tracking.orphans import sweep, sweep_unregistered


def perform(job: Job, state: RunState, spaces: Spaces, changed: Collection[Key] | None) -> None:
    """`changed` are the keys of the waiting changes, or `None` if any item may have changed."""
    recommender, run, catalogue = job.recommender, job.run, state.catalogue
    if run.shard > 1:
        _store_lists(job, state, spaces, changed)
        return
    rows = popular_rows(catalogue, spaces, job.writer.using)
    _, popular = side_by_side(
        lambda: _store_lists(job, state, spaces, changed), lambda: list(rows), job.threads
    )
    with job.stage("popular items, clean-up", len(catalogue.items)):
        store_popular(recommender, popular, job.writer)
        if run.full:
            sweep(recommender.model)
            sweep_unregistered()
            remove_undeclared(recommender, job.writer)
        else:
            sweep(recommender.model, state.related.departed)


def _store_lists(
    job: Job, state: RunState, spaces: Spaces, changed: Collection[Key] | None
) -> None:
    recommender, run, catalogue = job.recommender, job.run, state.catalogue
    if run.full:
        store_result(recommender, run, spaces.estimates, job.writer)
        users = job.in_shard(spaces.people.users)
        table = spaces.table_for(users)
        store_related(job, state, spaces, job.in_shard(catalogue.items), table)
        store_personal(job, state, spaces, users, table, "recommendations")
    else:
        _refresh_reached(job, state, spaces, changed)
    for target in targets_of(recommender):
        store_across(job, catalogue, Catalogue.read(target))


def _refresh_reached(
    job: Job, state: RunState, spaces: Spaces, changed: Collection[Key] | None
) -> None:
    items = reached_items(state, changed or (), spaces.items)
    altered = store_related(job, state, spaces, items, None)
    # A deleted user's own lists go at once, and leave only a change to any item.
    users_left = changed is None or bool(state.recommended.departed)
    users = changed_users(state, spaces.people.users, users_left)
    similar = store_personal(job, state, spaces, users, spaces.table_for(users), "recommendations")
    near = users_near(state, spaces.people, users, similar, altered)
    store_personal(job, state, spaces, near, spaces.table_for(near), "similar users' lists")

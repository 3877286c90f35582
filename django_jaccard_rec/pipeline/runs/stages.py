"""The order of one run's stages. Full, partial and sharded runs differ in the owners they pick."""

from collections.abc import Collection

from django_jaccard_rec.db.keys import Key
from django_jaccard_rec.pipeline.data.catalogue import Catalogue
from django_jaccard_rec.pipeline.data.membership import membership_digest, read_memberships
from django_jaccard_rec.pipeline.data.spaces import Spaces
from django_jaccard_rec.pipeline.runs.job import Job
from django_jaccard_rec.pipeline.runs.personal_stage import store_personal
from django_jaccard_rec.pipeline.runs.related_stage import store_across, store_related
from django_jaccard_rec.pipeline.runs.selection import changed_users, reached_items, users_near
from django_jaccard_rec.pipeline.runs.state import RunState, state_for
from django_jaccard_rec.pipeline.storage.popular import store_popular
from django_jaccard_rec.pipeline.storage.results import (
    remove_undeclared,
    store_result,
    stored_estimates,
)
from django_jaccard_rec.tracking.orphans import sweep, sweep_unregistered


def perform(
    job: Job, before: RunState | None, changed: Collection[Key] | None, *, warm: bool
) -> RunState:
    """`changed` are the keys of the waiting changes, or `None` if any item may have changed."""
    recommender, run = job.recommender, job.run
    memberships = read_memberships(recommender)
    run.membership = membership_digest(memberships)
    own = memberships.pop(recommender)
    with job.stage("read items", len(own.keys)) as stage:
        catalogue = before.catalogue if before else Catalogue(recommender)
        catalogue.update(own, changed or (), stage.advance, job.threads)
    with job.stage("index", len(own.keys)):
        spaces = Spaces(catalogue, job.threads, None if run.full else stored_estimates(recommender))
        state = state_for(job, catalogue, spaces, before, warm=warm)
        for store in (state.related, state.similar_users, state.recommended):
            job.remove_departed(store)

    if run.full:
        store_result(recommender, run, spaces.estimates, job.writer)
        users = job.in_shard(spaces.people.users)
        table = spaces.table_for(users)
        store_related(job, state, spaces, job.in_shard(catalogue.items), table)
        store_personal(job, state, spaces, users, table, "recommendations")
    else:
        _refresh_reached(job, state, spaces, changed)
    for target, membership in memberships.items():
        store_across(job, catalogue, Catalogue.read(target, membership))
    if run.shard == 1:
        with job.stage("popular items, clean-up", len(own.keys)):
            store_popular(catalogue, spaces, job.writer)
            if run.full:
                sweep(recommender.model)
                sweep_unregistered()
                remove_undeclared(recommender, job.writer)
            else:
                sweep(recommender.model, state.related.departed)
    return state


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
    store_personal(job, state, spaces, near, spaces.table_for(near), "recommendations near them")

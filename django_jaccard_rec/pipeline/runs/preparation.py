"""Reading and indexing the data, or taking over what another process made of it."""

from collections.abc import Collection

from django_jaccard_rec.db.keys import Key
from django_jaccard_rec.pipeline.data.catalogue import Catalogue
from django_jaccard_rec.pipeline.data.membership import membership_digest, read_memberships
from django_jaccard_rec.pipeline.data.spaces import Spaces
from django_jaccard_rec.pipeline.runs.job import Job
from django_jaccard_rec.pipeline.runs.records import all_runs, runs_of
from django_jaccard_rec.pipeline.runs.state import Kept, Prepared, RunState, state_for
from django_jaccard_rec.pipeline.storage.kept_files import KeptFiles
from django_jaccard_rec.pipeline.storage.results import stored_estimates


def prepare(job: Job, before: Kept | None, changed: Collection[Key]) -> tuple[RunState, Spaces]:
    """Only the items that are `changed`, or not in `before`, are read."""
    recommender, run = job.recommender, job.run
    memberships = read_memberships(recommender)
    run.membership = membership_digest(memberships)
    own = memberships[recommender]
    with job.stage("read items", len(own.keys)) as stage:
        catalogue = before.catalogue if before else Catalogue(recommender)
        catalogue.update(own, changed, stage.advance, job.threads)
    with job.stage("index", len(own.keys)):
        spaces = Spaces(catalogue, job.threads, None if run.full else stored_estimates(recommender))
        state = state_for(job, catalogue, spaces, before)
        for store in state.stores:
            job.remove_departed(store)
    return state, spaces


def prepare_shard(job: Job, files: KeptFiles) -> tuple[RunState, Spaces]:
    """The first shard of a fanned-out run prepares for all of them."""
    run = job.run
    # Another run in between has written lists from newer data, which these must not undo.
    outsider = runs_of(job.recommender).exclude(parent=run.parent_id).first()
    whole = all_runs().only("started").get(attempts=run)
    version = (whole.pk, whole.started.timestamp(), outsider and outsider.pk, run.declaration)
    loaded = files.load(version)
    if loaded is None:
        state, spaces = prepare(job, None, ())
        spaces.prepare_for_shards(run.shards, job.threads)
        files.save(version, Prepared(state.kept(), spaces, run.membership))
        return state, spaces
    kept, spaces, run.membership = loaded.root
    # A shard changes none of the arrays, and each of its stages reads different ones.
    job.after_each_stage.append(loaded.release)
    # What an earlier attempt has stored is in the database alone.
    is_retry = all_runs().filter(parent=whole, shard=run.shard).count() > 1
    return state_for(job, kept.catalogue, spaces, None if is_retry else kept), spaces

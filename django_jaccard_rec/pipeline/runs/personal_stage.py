"""Computing and storing similar users and recommendations."""

import numpy as np

from django_jaccard_rec.engine.ranking import NOBODY, Lists
from django_jaccard_rec.engine.related_lists import RelatedLists
from django_jaccard_rec.engine.sets import Array, Sets
from django_jaccard_rec.engine.voting import RelatedTable
from django_jaccard_rec.limits import MAX_BASKET
from django_jaccard_rec.pipeline.data.spaces import Spaces
from django_jaccard_rec.pipeline.runs.job import Job
from django_jaccard_rec.pipeline.runs.state import RunState
from django_jaccard_rec.pipeline.storage.list_store import Packed
from django_jaccard_rec.pipeline.storage.statistics import Statistics


def _newest(favourites: Sets, users: Array) -> Array:
    """A line for each user: the favourites that readers compare with, newest first."""
    starts, ends = favourites.starts[users, None], favourites.starts[users + 1, None]
    places = ends - 1 - np.arange(min((ends - starts).max(initial=1), MAX_BASKET))
    return np.where(places >= starts, favourites.members[places.clip(0)], NOBODY)


def store_personal(
    job: Job, state: RunState, spaces: Spaces, users: Array, table: RelatedTable, name: str
) -> Array:
    """Returns the users' similar users, in a partial run. `name` is that of the stage."""
    statistics = Statistics(state.catalogue.items)
    neighbours = [users[:0]]

    def pack(similar: Lists, recommended: Lists) -> tuple[Lists, Lists, Packed, Packed]:
        newest = _newest(spaces.people.favourites, recommended.owners)
        evidence = state.recommended.pack_keys(newest)
        packed = state.similar_users.pack(similar), state.recommended.pack(recommended, evidence)
        return similar, recommended, *packed

    with job.stage(name, len(users)) as stage:
        related = RelatedLists(lambda: spaces.items, table, job.threads)
        for similar, recommended, first, second in spaces.users.recommend(
            users, related, job.recommender.stored, job.threads, pack
        ):
            state.similar_users.put(first)
            state.recommended.put(second)
            stage.advance(len(similar.owners))
            if job.run.full:
                statistics.add(recommended)
            else:
                neighbours.append(similar.rows[similar.rows != NOBODY])
        state.similar_users.flush()
        state.recommended.flush()
    if job.run.full:
        job.run.statistics["recommended"] = statistics.summary()
    return np.concatenate(neighbours)

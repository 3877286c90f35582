"""Computing and storing similar users and recommendations."""

from itertools import pairwise

import numpy as np

from django_jaccard_rec.db.keys import key_kind
from django_jaccard_rec.engine.histories import slices
from django_jaccard_rec.engine.ranking import NOBODY, Lists
from django_jaccard_rec.engine.related_lists import RelatedLists
from django_jaccard_rec.engine.sets import Array, Sets
from django_jaccard_rec.engine.voting import RelatedTable
from django_jaccard_rec.limits import MAX_BASKET
from django_jaccard_rec.pipeline.data.catalogue import Catalogue
from django_jaccard_rec.pipeline.data.spaces import Spaces
from django_jaccard_rec.pipeline.runs.job import Job
from django_jaccard_rec.pipeline.runs.state import RunState
from django_jaccard_rec.pipeline.storage.list_store import Packed
from django_jaccard_rec.pipeline.storage.statistics import Statistics


def _newest_keys(favourites: Sets, users: Array, catalogue: Catalogue) -> list[bytes]:
    """For each user, the packed keys of the favourites that readers compare with, newest first."""
    lengths = np.minimum(favourites.starts[users + 1] - favourites.starts[users], MAX_BASKET)
    starts, rows = slices(favourites.members, favourites.starts[users + 1] - lengths, lengths)
    keys, pack = catalogue.items.keys, key_kind(catalogue.recommender.model).pack
    chosen = [keys[row] for row in rows.tolist()]
    return [pack(chosen[start:end][::-1]) for start, end in pairwise(starts.tolist())]


def store_personal(
    job: Job, state: RunState, spaces: Spaces, users: Array, table: RelatedTable, name: str
) -> Array:
    """Returns the users' similar users, in a partial run. `name` is that of the stage."""
    statistics = Statistics(state.catalogue.items)
    neighbours = [users[:0]]

    def pack(similar: Lists, recommended: Lists) -> tuple[Lists, Lists, Packed, Packed]:
        evidence = _newest_keys(spaces.people.favourites, recommended.owners, state.catalogue)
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

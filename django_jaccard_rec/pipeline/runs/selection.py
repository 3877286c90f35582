"""The items and users whose lists a partial run computes."""

from collections.abc import Collection

import numpy as np

from django_jaccard_rec.db.keys import Key
from django_jaccard_rec.engine.blending import RelatedSpace
from django_jaccard_rec.engine.ranking import NOBODY
from django_jaccard_rec.engine.sets import Array
from django_jaccard_rec.pipeline.data.activity import UserFavourites
from django_jaccard_rec.pipeline.data.numbering import KeyRows
from django_jaccard_rec.pipeline.runs.affected import ListedItems
from django_jaccard_rec.pipeline.runs.state import RunState


def reached_items(state: RunState, changed_keys: Collection[Key], space: RelatedSpace) -> Array:
    assert state.listed is not None
    rows = state.catalogue.items.rows(list(changed_keys))
    rows = rows[rows != NOBODY]
    changed = state.related.outdated()
    changed[rows] = True
    state.related.distrust(rows)
    return np.flatnonzero(state.listed.reached_by(changed, space))


def changed_users(state: RunState, users: KeyRows, users_left: bool) -> Array:
    changed = state.recommended.outdated() | state.similar_users.outdated()
    if users_left:
        # A key can be an e-mail address, so it must not stay in anyone's list.
        similar = ListedItems(users, state.catalogue.recommender.stored)
        similar.load(state.similar_users.table, users)
        changed |= similar.holding_departed()
    if state.catalogue.recommender.scoring.neighbours is None and (users_left or changed.any()):
        # When everyone votes, a favourite reaches the neighbours of neighbours: nearly all.
        changed[:] = True
    return np.flatnonzero(changed)


def users_near(
    state: RunState, people: UserFavourites, changed: Array, similar: Array, items: Array
) -> Array:
    """The `similar` users and the fans of the altered `items`, apart from the `changed`."""
    altered = np.zeros(len(state.catalogue.items), np.int32)
    altered[items] = state.catalogue.recommender.scoring.likeness > 0
    affected = people.favourites.sums(altered) > 0
    affected[similar] = True
    affected[changed] = False
    return np.flatnonzero(affected)

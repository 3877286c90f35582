"""What people did with a catalogue's items."""

import numpy as np

from django_jaccard_rec.engine.ranking import NOBODY
from django_jaccard_rec.engine.sets import Array, Sets
from django_jaccard_rec.features import Fans
from django_jaccard_rec.features.behaviour import BehaviourFeature
from django_jaccard_rec.features.interactions import Dismissals, Interactions
from django_jaccard_rec.pipeline.data.columns import Column, Update, update_columns
from django_jaccard_rec.pipeline.data.numbering import (
    KeyRows,
    rows_of,
    scramble,
)
from django_jaccard_rec.recommenders import Recommender


class _Dismissers(BehaviourFeature):
    def interactions(self, recommender: Recommender) -> Interactions:
        return Dismissals(recommender.model)


class Behaviour:
    def __init__(self) -> None:
        self.fans = Column(Fans())
        self.dismissers = Column(_Dismissers(), self.fans.vocabulary)

    def column_for(self, feature: BehaviourFeature) -> Column:
        """The terms that the feature adds to the Jaccard index."""
        return self.fans if isinstance(feature, Fans) else Column(feature)

    def update(self, update: Update) -> None:
        update_columns([self.fans, self.dismissers], update._replace(advance=lambda count: None))


class UserFavourites:
    """The catalogue from the users' side. Only users with a favourite in it have a row."""

    def __init__(self, behaviour: Behaviour, items: KeyRows, partition_codes: Array) -> None:
        known = list(behaviour.fans.vocabulary)
        active = np.flatnonzero(np.bincount(behaviour.fans.sets.members))
        self.users = KeyRows(sorted([known[number] for number in active.tolist()]))
        row_of_number = rows_of(known, self.users.row_of)

        def by_user(sets: Sets) -> Sets:
            sets = sets.keep(row_of_number[sets.members] != NOBODY)
            return Sets.from_pairs(row_of_number[sets.members], sets.rows(), len(self.users))

        self.favourites = by_user(behaviour.fans.sets)
        self.dismissals = by_user(behaviour.dismissers.sets)
        codes = scramble(items.codes + partition_codes)
        liked = self.favourites.sums(codes[self.favourites.members])
        self.fingerprints = scramble(liked) + self.dismissals.sums(codes[self.dismissals.members])

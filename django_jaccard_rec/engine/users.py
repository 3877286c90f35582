"""Similar users, and the items that they vote for."""

from collections.abc import Callable, Iterator
from typing import TypeVar

import numpy as np

from django_jaccard_rec.engine.index import build_index
from django_jaccard_rec.engine.ranking import NOBODY, Candidates, Lists
from django_jaccard_rec.engine.sets import Array, Sets
from django_jaccard_rec.engine.threads import in_batches
from django_jaccard_rec.engine.voting import RelatedTable, VoteScratch, VotingData, vote
from django_jaccard_rec.scoring import Scoring

_Result = TypeVar("_Result")


class UserSpace:
    """Users, indexed by their favourites."""

    def __init__(
        self, favourites: Sets, dismissals: Sets, partitions: Array, scoring: Scoring
    ) -> None:
        self.counted = favourites.keep_last(scoring.max_favourites)
        fans = np.maximum(np.bincount(favourites.members, minlength=len(partitions)), 1.0)
        weights = fans**-scoring.favourite_rarity
        self._index, _ = build_index((self.counted, weights), max_postings=scoring.max_fans)
        mean_size = self._index.sizes.sum() / max(favourites.row_count, 1)
        self._index.shrink[:] = scoring.user_shrink * mean_size
        self._ballot = VotingData(
            self.counted,
            favourites,
            dismissals,
            partitions,
            np.maximum(self.counted.lengths(), 1.0) ** -scoring.neighbour_damping,
            (fans**-scoring.popularity_damping)[self.counted.members],
            fans**scoring.likeness_popularity,
            scoring.neighbours or 0,
            float(scoring.vote_power),
            float(scoring.likeness),
        )

    def items_needed(self, users: Array) -> Array:
        """The items whose related lists these users' recommendations draw on."""
        return self.counted.union(users if self._ballot.likeness else users[:0])

    def recommend(
        self,
        users: Array,
        related: RelatedTable,
        length: int,
        threads: int,
        finish: Callable[[Lists, Lists], _Result],
    ) -> Iterator[_Result]:
        """Similar users and recommendations, in batches, passed through `finish` on its thread."""
        voting, item_count = self._ballot, len(self._ballot.partitions)

        def work(batch: Array, scratch: VoteScratch) -> _Result:
            similar = Lists.empty(batch, length)
            recommended = Lists.empty(batch, length, 2 if voting.likeness else 0)
            vote(self._index, voting, related, scratch, similar, recommended)
            return finish(similar, recommended)

        def new_scratch() -> VoteScratch:
            return VoteScratch(
                Candidates.for_rows(self.counted.row_count),
                Candidates.for_rows(item_count),
                Lists.empty(users[:1], max(length, voting.neighbours)),
                np.zeros(item_count),
                np.full(voting.partitions.max(initial=0) + 1, NOBODY),
            )

        return in_batches(work, new_scratch, users, threads)

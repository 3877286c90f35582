"""Similar users, and the items that they vote for."""

from collections.abc import Callable, Iterator
from math import inf

import numpy as np

from django_jaccard_rec.engine.histories import Histories
from django_jaccard_rec.engine.index import on_grid
from django_jaccard_rec.engine.neighbours import UserIndex, newest_fans
from django_jaccard_rec.engine.ranking import NOBODY, Candidates, Lists, mostly_unused
from django_jaccard_rec.engine.related_lists import RelatedLists, reconsidered
from django_jaccard_rec.engine.same_items import SameItems
from django_jaccard_rec.engine.sets import Array, Sets
from django_jaccard_rec.engine.threads import in_batches, on_threads
from django_jaccard_rec.engine.voting import RelatedTable, VoteScratch, VotingData, vote
from django_jaccard_rec.scoring import Scoring

# What others choose goes out of date sooner than what a user likes.
_SHORTEST_OWN_HALF_LIFE = 365.0
# Their shortlists are in memory together.
_USERS_SHORTLISTED = 30_000


class Favourites:
    """Users' favourites as they count: by thing, capped, and only those that have enough fans."""

    def __init__(self, histories: Histories, same: SameItems, scoring: Scoring) -> None:
        self.histories, self.same, self.pooled = histories, same, histories.pooled(same)
        self.fans = self.pooled.holders(len(same.things), scoring.min_people)
        self.counted = self.pooled.newest(scoring.max_favourites).among(self.fans)


class UserSpace:
    """Users, indexed by their favourites. `rescore` changes the constants that a run estimates."""

    def __init__(self, favourites: Favourites, dismissals: Sets, scoring: Scoring) -> None:
        counted, same = favourites.counted, favourites.same
        self._favourites, self._dismissals = favourites, dismissals
        self._own = favourites.histories.newest(scoring.max_favourites)
        self._fans = newest_fans(counted, len(same.things), scoring.max_fans)
        self.rescore(scoring)

    def rescore(self, scoring: Scoring) -> None:
        favourites, half_life = self._favourites, scoring.half_life or inf
        counted, same, fans = favourites.counted.sets, favourites.same, favourites.fans
        prior, at_least_one = float(scoring.popularity_prior or 0), np.maximum(fans, 1.0)
        own_half_life = max(half_life, _SHORTEST_OWN_HALF_LIFE)
        by_thing = on_grid(at_least_one**-scoring.favourite_rarity)
        own_newest, newest = self._own.last_times(), favourites.counted.times.max(initial=0)
        weights = on_grid(favourites.counted.faded(by_thing, own_newest, own_half_life))
        sizes = counted.sums(by_thing)
        shrink = scoring.user_shrink * sizes.sum() / max(np.count_nonzero(sizes), 1)
        self._index = UserIndex(counted, weights.astype(np.float32), self._fans, sizes, shrink)
        appeal = at_least_one**scoring.likeness_popularity
        own_scales = (at_least_one**-scoring.likeness_rarity / appeal)[same.things]
        popular = same.best(fans) if prior else np.empty(0, np.int64)
        bounds = same.partitions[popular].searchsorted(np.arange(self._partition_count() + 1))
        reverse = scoring.likeness * scoring.reverse_likeness
        self._reverse = reverse / (1 + scoring.likeness + prior + reverse)
        self._voting = VotingData(
            counted,
            self._own.sets,
            favourites.histories.sets,
            self._dismissals,
            same,
            np.maximum(counted.lengths(), 1.0) ** -scoring.neighbour_damping,
            favourites.counted.faded(at_least_one**-scoring.popularity_damping, newest, half_life),
            self._own.faded(own_scales, own_newest, own_half_life),
            appeal,
            fans,
            Sets(bounds, same.things[popular]),
            scoring.neighbours or 0,
            float(scoring.vote_power),
            float(scoring.likeness),
            prior,
        )

    def _partition_count(self) -> int:
        return int(self._favourites.same.partitions.max(initial=0)) + 1

    def items_needed(self, users: Array) -> Array:
        """The items whose related lists these users' recommendations draw on."""
        return self._own.sets.union(users if self._voting.likeness else users[:0])

    def items_needed_by_most(self, parts: int) -> Array:
        """Those that most parts would need, were the users dealt out to so many at random."""
        users = np.bincount(self._own.sets.members) * (self._voting.likeness > 0)
        return np.flatnonzero((1 - 1 / parts) ** users < 0.5)

    def recommend[Result](
        self,
        users: Array,
        related: RelatedLists,
        length: int,
        threads: int,
        finish: Callable[[Lists, Lists], Result],
    ) -> Iterator[Result]:
        """Similar users and recommendations, in batches, passed through `finish` on its thread."""
        table = related.of(self.items_needed(users))

        def conclude(similar: Lists, best: Lists, zeros: Array) -> Result:
            if self._reverse:
                best = reconsidered(best, self._voting, table, self._reverse, length, zeros)
            return finish(similar, best)

        if not self._reverse or related.has_room_for_all:
            yield from self._vote(users, table, length, threads, conclude)
            return
        # The related lists of the shortlisted items have to be computed in between.
        for start in range(0, len(users), _USERS_SHORTLISTED):
            some = users[start : start + _USERS_SHORTLISTED]
            votes = list(self._vote(some, table, length, threads, lambda *found: found[:2]))
            related.of(np.concatenate([best.rows[best.rows != NOBODY] for _, best in votes]))
            yield from on_threads(
                lambda lists, zeros: conclude(lists[0], lists[1], zeros),
                lambda: np.zeros(len(table.lines)),
                votes,
                threads,
            )

    def _vote[Result](
        self,
        users: Array,
        table: RelatedTable,
        length: int,
        threads: int,
        finish: Callable[[Lists, Lists, Array], Result],
    ) -> Iterator[Result]:
        """`finish` also gets a zero for each thing, as working memory."""
        voting, shortlisted = self._voting, 2 * length if self._reverse else length
        parts, item_count = 3 if voting.prior else 2 if voting.likeness else 0, len(table.lines)

        def work(batch: Array, scratch: VoteScratch) -> Result:
            similar, best = Lists.empty(batch, length), Lists.empty(batch, shortlisted, parts)
            vote(self._index, voting, table, scratch, similar, best)
            return finish(similar, best, scratch.alike)

        def new_scratch() -> VoteScratch:
            return VoteScratch(
                Candidates.for_rows(self._own.sets.row_count),
                Candidates.for_rows(item_count),
                Lists.empty(users[:1], max(length, voting.neighbours)),
                np.zeros(item_count),
                mostly_unused(item_count, np.int32),
                np.full(self._partition_count(), NOBODY),
            )

        return in_batches(work, new_scratch, users, threads)

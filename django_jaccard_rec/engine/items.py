"""Related items: weighted Jaccard over the terms of all features at once."""

from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple, TypeVar

import numpy as np

from django_jaccard_rec.engine.index import Index, build_index
from django_jaccard_rec.engine.jit import kernel
from django_jaccard_rec.engine.prefetch import prefetch
from django_jaccard_rec.engine.ranking import NOBODY, Lists, share
from django_jaccard_rec.engine.search import Scratch, Search
from django_jaccard_rec.engine.sets import Array, Sets
from django_jaccard_rec.engine.threads import in_batches
from django_jaccard_rec.engine.voting import RelatedTable
from django_jaccard_rec.scoring import Scoring

_Result = TypeVar("_Result")


class FeatureSets(NamedTuple):
    kind: str
    weight: float
    sets: Sets  # Each item's terms.


class ItemSpace:
    """Items, indexed. `partitions` numbers each item's partition; only `findable` are listed."""

    def __init__(
        self,
        features: Sequence[FeatureSets],
        partitions: Array,
        scoring: Scoring,
        findable: Array | None = None,
    ) -> None:
        population = np.bincount(partitions)
        weighed = [_weigh(feature, partitions, population, scoring) for feature in features]
        self.index, self._feature_of = build_index(*weighed, findable=findable)
        mean_sizes = np.bincount(partitions, self.index.sizes) / np.maximum(population, 1)
        self.index.shrink[:] = scoring.shrink * mean_sizes[partitions]
        self._parts = len(features) if len(features) > 1 else 0

    def related(
        self,
        owners: Array,
        length: int,
        threads: int,
        finish: Callable[[Lists], _Result],
        *,
        with_shares: bool = True,
    ) -> Iterator[_Result]:
        """The owners' lists, in batches, each passed through `finish` on its thread."""
        search = Search(self.index, owners)
        parts = self._parts if with_shares else 0

        def work(batch: Array, scratch: tuple[Scratch, Array, Array]) -> _Result:
            lists = search.fill(Lists.empty(batch, length, parts), scratch[0])
            if parts:
                _split_scores(self.index, self._feature_of, lists, *scratch[1:])
            return finish(lists)

        def new_scratch() -> tuple[Scratch, Array, Array]:
            return search.new_scratch(), np.zeros(len(self.index.weights), bool), np.zeros(parts)

        return in_batches(work, new_scratch, owners, threads)

    def fill(self, table: RelatedTable, threads: int) -> None:
        """Compute the lists that the table still lacks."""
        owners, length = np.flatnonzero(table.missing), table.rows.shape[1]
        for lists in self.related(owners, length, threads, lambda lists: lists, with_shares=False):
            table.keep(lists)


def _weigh(
    feature: FeatureSets, partitions: Array, population: Array, scoring: Scoring
) -> tuple[Sets, Array]:
    """The feature's sets as they are compared, and the weight of each term in them."""
    sets, weight = feature.sets, float(feature.weight)
    if scoring.term_budget and len(sets.members):
        mean_length = len(sets.members) / np.count_nonzero(sets.lengths())
        weight *= min(1, scoring.term_budget / mean_length)
    if feature.kind == "fans" and scoring.max_favourites:
        sets = _without_hoarding(sets, scoring.max_favourites)

    items = population.sum()
    if len(population) > 1:
        # A term becomes a different term in each partition, so partitions never meet.
        scoped = partitions[sets.rows()].astype(np.int64) << 32 | sets.members
        terms, members = np.unique(scoped, return_inverse=True)
        sets, items = Sets(sets.starts, members.astype(np.int32)), population[terms >> 32]
    holders = np.bincount(sets.members)
    if not scoring.count_unshared:
        sets = sets.keep((holders > 1)[sets.members])
    if scoring.max_common_terms and scoring.common_above:
        sets = _with_few_common(sets, holders, scoring.common_above, scoring.max_common_terms)
    return sets, weight * np.log1p(items / np.maximum(holders, 1)) ** scoring.rarity


def _with_few_common(sets: Sets, holders: Array, common_above: int, limit: int) -> Sets:
    """Of each set's common terms, only the `limit` rarest and any that are just as rare."""
    counts = Sets(sets.starts, holders[sets.members])
    common = counts.keep(counts.members > common_above)
    crowded = common.lengths() > limit
    if not crowded.any():
        return sets
    rising = np.sort(common.pair_numbers()).astype(np.int32)
    most = np.full(sets.row_count, sets.row_count)
    most[crowded] = rising[common.starts[:-1][crowded] + limit - 1]
    return sets.keep(counts.members <= most.repeat(sets.lengths()))


def _without_hoarding(fans: Sets, limit: int) -> Sets:
    if np.bincount(fans.members).max(initial=0) <= limit:
        return fans
    return fans.transpose(fans.width).keep_last(limit).transpose(fans.row_count)


@kernel
def _split_scores(
    index: Index, feature_of: Array, lists: Lists, in_query: Array, shared: Array
) -> None:
    """A feature's share of a score is its share of the weight in common."""
    starts, terms = index.sets
    for line in range(len(lists.owners)):
        owner = lists.owners[line]
        for place in range(lists.rows.shape[1]):
            prefetch(terms, starts[lists.rows[line, place]])
        for at in range(starts[owner], starts[owner + 1]):
            in_query[terms[at]] = True
        for place in range(lists.rows.shape[1]):
            row = lists.rows[line, place]
            if row == NOBODY:
                break
            total = 0.0
            for at in range(np.uint64(starts[row]), np.uint64(starts[row + 1])):
                term = np.uint32(terms[at])
                if in_query[term]:
                    shared[feature_of[term]] += index.weights[term]
                    total += index.weights[term]
            for part in range(len(shared)):
                lists.shares[line, place, part] = share(shared[part], total)
                shared[part] = 0
        for at in range(starts[owner], starts[owner + 1]):
            in_query[terms[at]] = False

"""Related items: extended Jaccard over the terms of all features at once."""

from collections.abc import Callable, Iterator, Sequence
from functools import cached_property

import numpy as np

from django_jaccard_rec.engine import search, shares
from django_jaccard_rec.engine.evidence import Witness
from django_jaccard_rec.engine.index import build_index, postings_read
from django_jaccard_rec.engine.population import Population
from django_jaccard_rec.engine.preferences import Preferences
from django_jaccard_rec.engine.ranking import Lists
from django_jaccard_rec.engine.sets import Array
from django_jaccard_rec.engine.streams import Texts
from django_jaccard_rec.engine.threads import in_batches
from django_jaccard_rec.engine.weighing import FeatureTerms, weigh
from django_jaccard_rec.scoring import Scoring

# Reading this many postings per item takes about as long as searching for every item.
_POSTINGS_PER_SEARCH = 1500
# Preparing again costs more than it saves for a few queries, or for this many times as many.
_FEW_QUERIES, _ITEMS_PER_FEW_QUERY = 500, 200
_MORE_QUERIES = 8


class ItemSpace:
    """Items, indexed.

    The arrays are by item: the number of its partition, whether it may be listed, the number of
    its group or -1, and its date in days or NaN.
    """

    # The last search, and for how many queries it is quick enough.
    _prepared: tuple[search.Search, int] | None = None

    def __init__(
        self,
        features: Sequence[FeatureTerms],
        partitions: Array,
        scoring: Scoring,
        findable: Array | None = None,
        *,
        groups: Array | None = None,
        dates: Array | None = None,
    ) -> None:
        population = Population(partitions, groups)
        parts, unshared, self._chosen = weigh(features, population, scoring)
        index = build_index(parts, findable, scoring.common_above, scoring.max_common_terms)
        totals = np.bincount(partitions, index.sizes, minlength=1)
        index.shrink[:] = scoring.shrink * (totals / np.maximum(population.sizes, 1))[partitions]
        preferences = Preferences.of(scoring, dates, population.groups)

        # A copy would share even the terms that nothing shares now.
        whole = index.sizes + unshared
        copies = np.divide(
            whole, whole + index.shrink + whole - whole, np.ones_like(whole), where=whole > 0
        )
        if len(preferences.dates):
            copies[np.isnan(preferences.dates)] *= 1 / (1 + preferences.date_boost)
        self.scorer = search.Scorer(index, preferences, copies, float(scoring.min_score))
        self.parts = len(features) if len(features) > 1 else 0
        self._texts = {n: f.terms for n, f in enumerate(features) if isinstance(f.terms, Texts)}

    def __getstate__(self) -> dict[str, object]:
        """Without the search, which is as quick to prepare as to save and load."""
        return vars(self) | {"_prepared": None}

    def related[Result](
        self,
        owners: Array,
        length: int,
        threads: int,
        finish: Callable[[Lists], Result],
        *,
        with_shares: bool = True,
    ) -> Iterator[Result]:
        """The owners' lists, in batches, each passed through `finish` on its thread."""
        searcher = self._search_for(len(owners))
        parts = self.parts if with_shares else 0

        def work(batch: Array, scratch: search.Scratch) -> Result:
            lists = searcher.fill(Lists.empty(batch, length, parts), scratch)
            if parts:
                self.score_pairs(lists)
            return finish(lists)

        return in_batches(work, searcher.new_scratch, owners, threads)

    def _search_for(self, query_count: int) -> search.Search:
        """Any search gives the same lists, so threads that race here only repeat some work."""
        prepared = self._prepared
        if prepared is None or query_count > prepared[1]:
            few = max(len(self.scorer.copies) // _ITEMS_PER_FEW_QUERY, _FEW_QUERIES)
            most = query_count and max(_MORE_QUERIES * query_count, few)
            prepared = self._prepared = search.Search(self.scorer, query_count), most
        return prepared[0]

    def score_pairs(self, lists: Lists) -> None:
        """Fill in the scores and shares of whatever rows `lists` holds, however low."""
        shares.score_pairs(self.scorer, lists)

    def evidence(self, lists: Lists) -> list[bytes] | None:
        """Each list's shared words, or None if no feature has words."""
        sections = [witness.sections(lists) for witness in self._witnesses]
        return list(map(b"".join, zip(*sections, strict=True))) if sections else None

    @cached_property
    def _witnesses(self) -> list[Witness]:
        return [Witness.of(n, texts, self._chosen[n]) for n, texts in self._texts.items()]

    def lists_entered(self, changed: Array, lowest_scores: Array) -> Array:
        """By item: whether a `changed` one may reach its list's lowest score."""
        index = self.scorer.inverted
        read = postings_read(index, len(index.weights))
        budget = _POSTINGS_PER_SEARCH * len(changed) + len(index.counted.values)
        if read[changed].sum() > budget:
            return np.ones_like(changed)
        return search.lists_entered(self.scorer, np.flatnonzero(changed), lowest_scores)

"""From the words of each text to the terms that it is compared by."""

from typing import NamedTuple

import numpy as np

from django_jaccard_rec.engine.best_terms import Chosen, Limit, Occurrences, choose, trim
from django_jaccard_rec.engine.census import Census, take_census
from django_jaccard_rec.engine.counted import ONCE, Counted
from django_jaccard_rec.engine.population import Population, rareness
from django_jaccard_rec.engine.sets import Array, Sets
from django_jaccard_rec.engine.streams import Texts
from django_jaccard_rec.scoring import Scoring

# A long text's terms may lead to this many times `common_above` holders in all.
POSTINGS_PER_TEXT = 20
# By count: ONCE × (1 + ln count). Higher counts are worth no more than the last.
_VALUES = np.rint(ONCE * (1 + np.log(np.arange(4096).clip(1)))).astype(np.uint8)
_MOST_MERIT = 8192


class TextTerms(NamedTuple):
    chosen: Chosen
    rareness: Array  # By term.
    costs: Array  # By term: how many postings it is charged for. Empty if there is no such cap.
    unshared: Array  # By item: how many of its stems no other has.
    is_long: bool
    filled: int  # How many items have any word.

    def mass(self) -> float:
        """How many single words a mean text amounts to."""
        values = self.chosen.values
        return (
            float(np.einsum("i,i", values, values, dtype=np.int64)) / ONCE**2 / (self.filled or 1)
        )

    def counted(self) -> Counted:
        return Counted(Sets(self.chosen.starts, self.chosen.terms), self.chosen.values)


def text_constants(scoring: Scoring) -> tuple[float | None, ...]:
    """All that the choice among the terms of long texts depends on."""
    caps = scoring.max_words, scoring.common_above, scoring.max_common_terms
    return scoring.notice_share, scoring.count_unshared, *caps


def fewest_holders(scoring: Scoring) -> int:
    """How many texts must have a stem or a phrase for it to be a term."""
    return 1 if scoring.count_unshared else 2


def choose_terms(texts: Texts, population: Population, scoring: Scoring) -> TextTerms:
    """Short texts are sets of stems. Long ones also have counts, and phrases of two words."""
    return choose_from(take_census(texts, population, scoring), population, scoring)[0]


def choose_from(
    census: Census, population: Population, scoring: Scoring
) -> tuple[TextTerms, Array]:
    """The terms, and each entry's number among them or -1."""
    # Terms are numbered anew without the unshared ones, which are most phrases.
    kept = census.holders >= fewest_holders(scoring)
    numbers = np.where(kept, kept.cumsum(dtype=np.int32) - 1, -1)
    rare = rareness(census.holders[kept], population.size_around(census.examples[kept]))
    return best_terms(census, numbers, rare, scoring), numbers


def best_terms(
    census: Census, numbers: Array, rare: Array, scoring: Scoring, costs: Array | None = None
) -> TextTerms:
    """`numbers` gives each entry's term, or -1. `costs` are by default those among these texts."""
    (starts, stems), is_long = census.stems, census.is_long
    limit, most = scoring.max_words or 2**31, census.stems.lengths() * (1 + is_long)
    room = np.minimum(most, limit).sum() + most.max(initial=0) + 1
    blank = (np.empty(room, dtype) for dtype in (np.int32, np.uint8, np.int32))
    chosen, unshared = Chosen(np.zeros_like(starts), *blank), np.zeros(len(most), np.int32)
    no_costs = np.empty(0, np.int32)
    best = Limit(rare, no_costs, limit, np.zeros(_MOST_MERIT, np.int64), np.empty(room, np.int16))
    counts, seen = np.zeros(len(rare), np.int32), np.full(census.stem_count, -1, np.int32)
    words = Occurrences(starts, stems, census.phrases, numbers, numbers[len(seen) :], seen)
    choose(words, _VALUES if is_long else _VALUES[:2], counts, best, chosen, unshared)
    if is_long and scoring.common_above and scoring.max_common_terms:
        if costs is None:
            costs = np.bincount(chosen.terms[: chosen.starts[-1]], minlength=len(rare))
        # The index has its own cap for the common ones.
        costs = np.where(costs > scoring.common_above, 0, costs).astype(np.int32)
        best = best._replace(costs=costs, most=POSTINGS_PER_TEXT * scoring.common_above)
        trim(chosen, best)
    chosen = Chosen(chosen.starts, *(array[: chosen.starts[-1]] for array in chosen[1:]))
    return TextTerms(chosen, rare, best.costs, unshared, is_long, census.stems.filled)

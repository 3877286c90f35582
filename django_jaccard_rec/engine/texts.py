"""From the words of each text to the terms that it is compared by."""

from typing import NamedTuple

import numpy as np

from django_jaccard_rec.engine.best_terms import Chosen, Limit, Occurrences, choose, trim
from django_jaccard_rec.engine.counted import ONCE, Counted
from django_jaccard_rec.engine.jit import kernel
from django_jaccard_rec.engine.notices import drop_notices
from django_jaccard_rec.engine.population import Population, number_pairs, rareness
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
    unshared: Array  # By item: how many of its stems no other has.
    is_long: bool
    mass: float  # How many single words a mean text amounts to.

    def counted(self) -> Counted:
        return Counted(Sets(self.chosen.starts, self.chosen.terms), self.chosen.values)


def choose_terms(texts: Texts, population: Population, scoring: Scoring) -> TextTerms:
    """Short texts are sets of stems. Long ones also have counts, and phrases of two words."""
    starts, tokens = texts.tokens
    lengths = texts.tokens.lengths()
    filled = int(np.count_nonzero(lengths)) or 1
    is_long = bool(scoring.long_text and len(tokens) / filled > scoring.long_text)
    stems = np.empty_like(tokens)
    _look_up(tokens, texts.stems, stems)
    stems = population.scoped(Sets(starts, stems)).members
    if scoring.notice_share:
        drop_notices(Sets(starts, stems), population, scoring.notice_share)
    phrases = stems[:0]
    if is_long:
        seconds = np.full_like(stems, -1)
        _list_seconds(tokens, stems, seconds)
        phrases = number_pairs(stems, seconds)
        del seconds

    # Terms are numbered anew without the unshared ones, which are most phrases.
    numbers, rare, count = [], [], 0
    for each in (stems, phrases)[: 1 + is_long]:
        holders, out_of = population.holders(Sets(starts, each))
        kept = holders > (0 if scoring.count_unshared else 1)
        numbers.append(np.where(kept, kept.cumsum(dtype=np.int32) + (count - 1), -1))
        rare.append(rareness(holders[kept], out_of[kept]))
        count += len(rare[-1])
    by_term, limit = np.concatenate(rare), scoring.max_words or 2**31

    most = lengths * (1 + is_long)
    room = np.minimum(most, limit).sum() + most.max(initial=0) + 1
    blank = (np.empty(room, dtype) for dtype in (np.int32, np.uint8, np.int32))
    chosen, unshared = Chosen(np.zeros_like(starts), *blank), np.zeros(len(lengths), np.int32)
    best = Limit(
        by_term, stems[:0], limit, np.zeros(_MOST_MERIT, np.int64), np.empty(room, np.int16)
    )
    counts, seen = np.zeros(count, np.int32), np.full(len(numbers[0]), -1, np.int32)
    words = Occurrences(starts, stems, phrases, numbers[0], numbers[-1], seen)
    choose(words, _VALUES if is_long else _VALUES[:2], counts, best, chosen, unshared)
    if is_long and scoring.common_above and scoring.max_common_terms:
        costs = np.bincount(chosen.terms[: chosen.starts[-1]], minlength=count).astype(np.int32)
        costs[costs > scoring.common_above] = 0  # The index has its own cap for these.
        trim(chosen, best._replace(costs=costs, most=POSTINGS_PER_TEXT * scoring.common_above))
    chosen = Chosen(chosen.starts, *(array[: chosen.starts[-1]] for array in chosen[1:]))
    mass = float(np.einsum("i,i", chosen.values, chosen.values, dtype=np.int64)) / ONCE**2
    return TextTerms(chosen, by_term, unshared, is_long, mass / filled)


@kernel
def _look_up(tokens: Array, stems: Array, out: Array) -> None:
    for at in range(len(tokens)):
        out[at] = stems[np.uint32(tokens[at] >> 1)]


@kernel
def _list_seconds(tokens: Array, stems: Array, out: Array) -> None:
    for at in range(1, len(tokens)):
        out[at - 1] = stems[at] if (tokens[at] & 1) & (stems[at] != stems[at - 1]) else -1

"""From the words of each text to the terms that it is compared by."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from django_jaccard_rec.engine.counted import ONCE, Counted
from django_jaccard_rec.engine.jit import kernel, step
from django_jaccard_rec.engine.notices import drop_notices
from django_jaccard_rec.engine.population import Population, number_pairs, rareness
from django_jaccard_rec.engine.sets import Array, Sets
from django_jaccard_rec.scoring import Scoring

# A long text's terms may lead to this many times `common_above` holders in all.
POSTINGS_PER_TEXT = 20
# By count: ONCE × (1 + ln count). Higher counts are worth no more than the last.
_VALUES = np.rint(ONCE * (1 + np.log(np.arange(4096).clip(1)))).astype(np.uint8)
_MOST_MERIT = 8192


class Texts(NamedTuple):
    """A token is twice a word's number, plus 1 if the word directly follows the one before."""

    tokens: Sets  # Each item's, in order, without stop words.
    stems: Array  # By word.
    spellings: Sequence[str]


class Chosen(NamedTuple):
    """Each text's terms, in the order in which it first uses them."""

    starts: Array
    terms: Array
    values: Array
    places: Array  # Twice the offset of that first use, plus 1 for a phrase of two words.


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
    filled = max(np.count_nonzero(lengths), 1)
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
    judge = _Judge(
        by_term, stems[:0], limit, np.zeros(_MOST_MERIT, np.int64), np.empty(room, np.int16)
    )
    counts, seen = np.zeros(count, np.int32), np.full(len(numbers[0]), -1, np.int32)
    words = _Words(starts, stems, phrases, numbers[0], numbers[-1], seen)
    _choose(words, _VALUES if is_long else _VALUES[:2], counts, judge, chosen, unshared)
    if is_long and scoring.common_above and scoring.max_common_terms:
        costs = np.bincount(chosen.terms[: chosen.starts[-1]], minlength=count).astype(np.int32)
        costs[costs > scoring.common_above] = 0  # The index has its own cap for these.
        _trim(chosen, judge._replace(costs=costs, limit=POSTINGS_PER_TEXT * scoring.common_above))
    chosen = Chosen(chosen.starts, *(array[: chosen.starts[-1]] for array in chosen[1:]))
    mass = float(np.einsum("i,i", chosen.values, chosen.values, dtype=np.int64)) / ONCE**2
    return TextTerms(chosen, by_term, unshared, is_long, mass / filled)


class _Words(NamedTuple):
    starts: Array
    stems: Array  # By token, as is the phrase that begins there, if phrases count.
    phrases: Array
    stem_terms: Array  # Their numbers as terms, or -1.
    phrase_terms: Array
    last_rows: Array  # By stem.


class _Judge(NamedTuple):
    """A term's merit is its value × its rareness, rounded down."""

    rareness: Array
    costs: Array  # By term, or empty if each costs 1.
    limit: int
    totals: Array  # Of costs, by merit. All zero between texts.
    merits: Array


@kernel
def _look_up(tokens: Array, stems: Array, out: Array) -> None:
    for at in range(len(tokens)):
        out[at] = stems[np.uint32(tokens[at] >> 1)]


@kernel
def _list_seconds(tokens: Array, stems: Array, out: Array) -> None:
    for at in range(1, len(tokens)):
        out[at - 1] = stems[at] if (tokens[at] & 1) & (stems[at] != stems[at - 1]) else -1


@step
def _keep_best(chosen: Chosen, start: int, end: int, to: int, judge: _Judge) -> int:
    """Move the best terms that the limit allows to `to`, and return their end there.

    Of terms with equal merit, the earliest are the best.
    """
    top = 0
    for at in range(start, end):
        term = np.uint32(chosen.terms[at])
        merit = judge.merits[at - start] = int(chosen.values[at] * judge.rareness[term])
        judge.totals[merit] += judge.costs[term] if len(judge.costs) else 1
        top = max(top, merit)
    left = judge.limit
    while top > 0 and judge.totals[top] <= left:
        left -= judge.totals[top]
        top -= 1
    for at in range(start, end):
        term, merit = chosen.terms[at], judge.merits[at - start]
        judge.totals[merit] = 0
        if merit == top:
            left -= judge.costs[term] if len(judge.costs) else 1
        chosen.terms[to], chosen.values[to] = term, chosen.values[at]
        chosen.places[to] = chosen.places[at]
        to += (merit > top) | ((merit == top) & (left >= 0))
    return to


@step
def _count(term: int, place: int, counts: Array, out: Chosen, end: int) -> int:
    count: int = counts[np.uint32(term)]
    out.terms[np.uint64(end)], out.places[np.uint64(end)] = term, place
    counts[np.uint32(term)] = count + 1
    return end + int(count == 0)


@kernel
def _choose(
    words: _Words, values: Array, counts: Array, judge: _Judge, out: Chosen, unshared: Array
) -> None:
    for row in range(len(unshared)):
        start = end = out.starts[row]
        for at in range(words.starts[row], words.starts[row + 1]):
            stem, place = words.stems[at], 2 * (at - words.starts[row])
            if stem < 0:
                continue
            if (term := words.stem_terms[np.uint32(stem)]) < 0:
                unshared[row] += words.last_rows[stem] != row
                words.last_rows[stem] = row
                continue
            end = _count(term, place, counts, out, end)
            phrase = words.phrases[at] if len(words.phrases) else -1
            if phrase >= 0 and (term := words.phrase_terms[np.uint32(phrase)]) >= 0:
                end = _count(term, place + 1, counts, out, end)
        for at in range(start, end):
            out.values[at] = values[min(counts[out.terms[at]], len(values) - 1)]
            counts[out.terms[at]] = 0
        if end - start > judge.limit:
            end = _keep_best(out, start, end, start, judge)
        out.starts[row + 1] = end


@kernel
def _trim(chosen: Chosen, judge: _Judge) -> None:
    start = 0
    for row in range(len(chosen.starts) - 1):
        end = chosen.starts[row + 1]
        chosen.starts[row + 1] = _keep_best(chosen, start, end, chosen.starts[row], judge)
        start = end

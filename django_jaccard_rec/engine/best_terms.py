"""Counting each text's terms, and keeping the best of them."""

from typing import NamedTuple

import numpy as np

from django_jaccard_rec.engine.jit import kernel, step
from django_jaccard_rec.engine.sets import Array


class Chosen(NamedTuple):
    """Each text's terms, in the order in which it first uses them."""

    starts: Array
    terms: Array
    values: Array
    places: Array  # Twice the offset of that first use, plus 1 for a phrase of two words.


class Occurrences(NamedTuple):
    starts: Array
    stems: Array  # By token, as is the phrase that begins there, if phrases count.
    phrases: Array
    stem_terms: Array  # Their numbers as terms, or -1.
    phrase_terms: Array
    last_rows: Array  # By stem.


class Limit(NamedTuple):
    """A term's merit is its value × its rareness, rounded down."""

    rareness: Array
    costs: Array  # By term, or empty if each costs 1.
    most: int
    totals: Array  # Of costs, by merit. All zero between texts.
    merits: Array


@step
def _keep_best(chosen: Chosen, start: int, end: int, to: int, limit: Limit) -> int:
    """Move the best terms that the limit allows to `to`, and return their end there.

    Of terms with equal merit, the earliest are the best.
    """
    top = 0
    for at in range(start, end):
        term = np.uint32(chosen.terms[at])
        merit = limit.merits[at - start] = int(chosen.values[at] * limit.rareness[term])
        limit.totals[merit] += limit.costs[term] if len(limit.costs) else 1
        top = max(top, merit)
    left = limit.most
    while top > 0 and limit.totals[top] <= left:
        left -= limit.totals[top]
        top -= 1
    for at in range(start, end):
        term, merit = chosen.terms[at], limit.merits[at - start]
        limit.totals[merit] = 0
        if merit == top:
            left -= limit.costs[term] if len(limit.costs) else 1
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
def choose(
    words: Occurrences, values: Array, counts: Array, limit: Limit, out: Chosen, unshared: Array
) -> None:
    for row in range(len(unshared)):
        start = end = out.starts[row]
        for at in range(words.starts[row], words.starts[row + 1]):
            stem, place = words.stems[at], 2 * (at - words.starts[row])
            if stem < 0:
                continue
            term = words.stem_terms[np.uint32(stem)]
            if term < 0:
                unshared[row] += words.last_rows[stem] != row
                words.last_rows[stem] = row
                continue
            end = _count(term, place, counts, out, end)
            phrase = words.phrases[at] if len(words.phrases) else -1
            if phrase >= 0 and words.phrase_terms[np.uint32(phrase)] >= 0:
                end = _count(words.phrase_terms[np.uint32(phrase)], place + 1, counts, out, end)
        for at in range(start, end):
            out.values[at] = values[min(counts[out.terms[at]], len(values) - 1)]
            counts[out.terms[at]] = 0
        if end - start > limit.most:
            end = _keep_best(out, start, end, start, limit)
        out.starts[row + 1] = end


@kernel
def trim(chosen: Chosen, limit: Limit) -> None:
    start = 0
    for row in range(len(chosen.starts) - 1):
        end = chosen.starts[row + 1]
        chosen.starts[row + 1] = _keep_best(chosen, start, end, chosen.starts[row], limit)
        start = end

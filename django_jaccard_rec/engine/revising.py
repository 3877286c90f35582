"""Choosing the terms of many long texts again, when only a few of them have changed.

Weights are exact. The other texts keep their choice of terms, and the notices stay as they were.
"""

from typing import NamedTuple

import numpy as np

from django_jaccard_rec.engine.best_terms import Chosen
from django_jaccard_rec.engine.census import Census, are_long, take_census
from django_jaccard_rec.engine.population import Population
from django_jaccard_rec.engine.ranking import NOBODY
from django_jaccard_rec.engine.sets import Array, starts_for
from django_jaccard_rec.engine.streams import Texts
from django_jaccard_rec.engine.tally import Tally
from django_jaccard_rec.engine.texts import (
    TextTerms,
    best_terms,
    choose_from,
    choose_terms,
    fewest_holders,
    text_constants,
)
from django_jaccard_rec.scoring import Scoring

# Fewer words than this are all gone through in a tenth of a second.
FEWEST_WORDS = 1_000_000
# Once the texts that came or went are this share of a partition, all are chosen afresh.
MOST_CHANGED = 0.02


class _Version(NamedTuple):
    texts: Texts
    population: Population
    hashes: Array  # By row. It changes with the row's text or partition, or any in its group.


class TermChooser:
    """One feature's choice of terms, from one run to the next."""

    _last: _Choice | None = None

    def choose(
        self, hashes: Array, texts: Texts, population: Population, scoring: Scoring
    ) -> TextTerms:
        """`hashes` are by row: of the item's key, its text and its partition."""
        last, self._last = self._last, None
        if len(texts.tokens.members) < FEWEST_WORDS or not are_long(texts, scoring):
            return choose_terms(texts, population, scoring)
        now = _Version(
            texts, population, hashes + (population.group_hashes(hashes) << np.uint64(1))
        )
        self._last = last if last and last.revise(now, scoring) else _Choice(now, scoring)
        return self._last.terms


class _Choice:
    def __init__(self, now: _Version, scoring: Scoring) -> None:
        census = take_census(now.texts, now.population, scoring)
        self.terms, numbers = choose_from(census, now.population, scoring)
        codes = census.codes(now.texts, now.population)
        self._tally = Tally(census, codes, numbers, now.population)
        self._version, self._notices, self._constants = now, census.notices, text_constants(scoring)
        self._changed = np.empty(0, np.int32)  # The partition of each text that came or went.

    def revise(self, now: _Version, scoring: Scoring) -> bool:
        """Take on a new version, unless it differs too much."""
        before, sizes = self._version, now.population.sizes
        _, stayed, arrived = np.intersect1d(before.hashes, now.hashes, return_indices=True)
        moved, sources = np.full(len(before.hashes), NOBODY), np.full(len(now.hashes), NOBODY)
        moved[stayed], sources[arrived] = arrived, stayed
        gone, came = np.flatnonzero(moved == NOBODY), np.flatnonzero(sources == NOBODY)
        partitions = before.population.partitions[gone], now.population.partitions[came]
        self._changed = np.concatenate([self._changed, *partitions])
        changed = np.bincount(self._changed, minlength=len(sizes))
        if (
            text_constants(scoring) != self._constants
            or len(changed) > len(sizes)
            or (changed > MOST_CHANGED * sizes).any()
        ):
            return False
        self._version = now
        if not np.array_equal(before.hashes, now.hashes):
            tally, held = self._tally, self._tally.holders.copy()
            tally.examples = np.append(moved, NOBODY).astype(np.int32)[tally.examples]
            for version, rows, sign in (before, gone, -1), (now, came, 1):
                census, entries = self._census(version, rows, scoring)
                tally.holders[entries] += sign * census.holders[census.holders > 0]
            rows = np.append(came, self._concerned(held, moved, scoring))
            self._choose_again(now.population.with_groups(rows), sources, scoring)
        return True

    def _concerned(self, held: Array, moved: Array, scoring: Scoring) -> Array:
        """The rows with a word that has come to be shared, or is no longer. `held` is as before."""
        tally, fewest = self._tally, fewest_holders(scoring)
        was_term = np.pad(held >= fewest, (0, len(tally.holders) - len(held)))
        is_term, lapsed = tally.holders >= fewest, np.zeros(len(self.terms.rareness))
        lapsed[tally.terms[was_term & ~is_term]] = 1
        left_alone = moved[self.terms.counted().sets.sums(lapsed) > 0]
        rows = np.append(left_alone, tally.examples[is_term & ~was_term])
        concerned: Array = rows[rows != NOBODY]
        return concerned

    def _choose_again(self, rows: Array, sources: Array, scoring: Scoring) -> None:
        """`sources` gives the place that each of the other rows had before."""
        tally, now, old = self._tally, self._version, self.terms
        is_term = tally.holders >= fewest_holders(scoring)
        unnumbered = np.flatnonzero(is_term & (tally.terms < 0))
        tally.terms[unnumbered] = len(old.rareness) + np.arange(len(unnumbered))
        costs = np.append(old.costs, tally.holders[unnumbered])

        census, entries = self._census(now, rows, scoring)
        present, numbers = census.holders > 0, np.full(len(census.holders), -1, np.int32)
        tally.examples[entries] = rows[census.examples[present]]
        numbers[present] = np.where(is_term[entries], tally.terms[entries], -1)
        fresh = best_terms(census, numbers, tally.rareness(now.population), scoring, costs)

        sources[rows] = len(old.unshared) + np.arange(len(rows))
        self.terms = fresh._replace(
            chosen=_spliced(old.chosen, fresh.chosen, sources),
            unshared=np.append(old.unshared, fresh.unshared)[sources],
            filled=now.texts.tokens.filled,
        )

    def _census(self, version: _Version, rows: Array, scoring: Scoring) -> tuple[Census, Array]:
        """That of some rows, and where its entries that have holders stand in the tally."""
        texts = version.texts._replace(tokens=version.texts.tokens.take(rows))
        population = version.population.take(rows)
        census = take_census(texts, population, scoring, self._notices)
        present = census.holders > 0
        partitions = population.partitions[census.examples[present]]
        return census, self._tally.entries(census.codes(texts, population)[present], partitions)


def _spliced(old: Chosen, new: Chosen, sources: Array) -> Chosen:
    """`sources` gives each row's place among the old rows and then the new ones."""
    count = len(old.starts) - 1
    lengths = np.append(np.diff(old.starts), np.diff(new.starts))[sources]
    # Copied in runs of rows, of which there are few.
    firsts = np.flatnonzero((np.diff(sources, prepend=-2) != 1) | (sources == count))
    pieces = []
    for first, last in zip(sources[firsts], sources[np.append(firsts[1:], 0) - 1], strict=True):
        chosen, shift = (old, 0) if first < count else (new, count)
        span = slice(chosen.starts[first - shift], chosen.starts[last - shift + 1])
        pieces.append([array[span] for array in chosen[1:]])
    return Chosen(starts_for(lengths), *map(np.concatenate, zip(*pieces, strict=True)))

"""How many texts have each stem and phrase, in a form that follows changes to a few texts."""

import numpy as np

from django_jaccard_rec.engine.census import Census
from django_jaccard_rec.engine.histories import numbered
from django_jaccard_rec.engine.population import Population, rareness
from django_jaccard_rec.engine.ranking import NOBODY
from django_jaccard_rec.engine.sets import Array

_SIEVE_BITS = 20


class Tally:
    """The arrays are by entry. An entry keeps its position and its term, and new ones go last."""

    def __init__(self, census: Census, codes: Array, terms: Array, population: Population) -> None:
        present = census.holders > 0
        self._codes, self.holders = codes[present], census.holders[present]
        self.examples = census.examples[present]  # A row that has it, or NOBODY.
        self.terms = terms[present]  # -1 if it has never had enough holders.
        self._partitions = population.partitions[self.examples]

    def entries(self, codes: Array, partitions: Array) -> Array:
        """The positions of some distinct codes. Those that are new get one, with no holders."""
        sieve, shift = np.zeros(2**_SIEVE_BITS, bool), np.uint64(64 - _SIEVE_BITS)
        sieve[codes >> shift] = True
        near = np.flatnonzero(sieve[(self._codes >> shift).view(np.int64)])
        numbers = numbered(np.append(self._codes[near], codes).view(np.int64))[1][len(near) :]
        new = numbers >= len(near)
        positions: Array = np.append(near, len(self._codes) + np.arange(new.sum()))[numbers]
        if count := int(new.sum()):
            self._codes = np.append(self._codes, codes[new])
            self._partitions = np.append(self._partitions, partitions[new])
            self.holders = np.pad(self.holders, (0, count))
            self.examples = np.pad(self.examples, (0, count), constant_values=NOBODY)
            self.terms = np.pad(self.terms, (0, count), constant_values=-1)
        return positions

    def rareness(self, population: Population) -> Array:
        """By term."""
        entries = np.flatnonzero(self.terms >= 0)
        rare, out_of = np.empty(len(entries)), population.sizes[self._partitions[entries]]
        rare[self.terms[entries]] = rareness(self.holders[entries], out_of)
        return rare

"""Texts as streams of word numbers, and the tables that say what the numbers stand for."""

from array import array
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from django_jaccard_rec.engine.sets import Array, starts_for
from django_jaccard_rec.features import Words
from django_jaccard_rec.pipeline.data.numbering import Vocabulary
from django_jaccard_rec.text.stemming import _chunks, splitter_for

STOP = -1  # In place of a stem: the word is a stop word, or too short.
BREAK = -2  # In place of a stem: no phrase continues past here.


class Streams(NamedTuple):
    """The words of text `n` are `words[starts[n]:starts[n + 1]]`, in order."""

    starts: Array
    words: Array


class Lexicon:
    """Numbers the words and stems of one feature's texts as they are first seen."""

    def __init__(self, feature: Words) -> None:
        self.feature = feature
        self.spellings = [""]
        self._stems = array("i", [BREAK])
        self._stem_numbers = Vocabulary()
        self._numbers: dict[Any, int] = {}

    @property
    def stems(self) -> Array:
        """Each word's stem, or STOP or BREAK."""
        return np.array(self._stems, np.int32)

    @property
    def codes(self) -> Array:
        """Each stem's hash, which is the same in every process."""
        return self._stem_numbers.codes()

    def split(self, texts: Sequence[tuple[Any, int, str | None, str]]) -> Streams:
        words: list[int] = []
        lengths = []
        for _, _, language, text in texts:
            before, splitter = len(words), splitter_for(language, self.feature.min_length)
            for chunk in _chunks(text):
                if (language, chunk) not in self._numbers:
                    found = [self._add(*pair) for pair in splitter._words(chunk)]
                    self._numbers[language, chunk] = found + [0] * (not chunk[-1].isalnum())
                words += self._numbers[language, chunk]
            lengths.append(len(words) - before)
        return Streams(starts_for(np.array(lengths, np.int64)), np.array(words, np.int32))

    def _add(self, stem: str, spelling: str) -> int:
        self.spellings.append(spelling)
        self._stems.append(self._stem_numbers[stem])
        return len(self.spellings) - 1

"""Texts as streams of word numbers, and the tables that say what the numbers stand for."""

from array import array
from collections.abc import Callable, Sequence
from itertools import pairwise
from operator import itemgetter
from typing import NamedTuple

import numpy as np

from django_jaccard_rec.engine.sets import Array, Sets, starts_for
from django_jaccard_rec.engine.tokens import ChunkTable, expand
from django_jaccard_rec.features.words import Text, Words
from django_jaccard_rec.pipeline.data.numbering import Vocabulary
from django_jaccard_rec.text.languages import language_code
from django_jaccard_rec.text.markup import visible_text
from django_jaccard_rec.text.spellings import GAP, LONGEST_WORD, spellings_in
from django_jaccard_rec.text.stems import Stems

STOP = -1  # In place of a stem: the word is a stop word, or too short.
BREAK = -2  # In place of a stem: no phrase continues past here.

CACHE_BYTES = 40 << 20
_CHARACTERS_AT_ONCE = 2 << 20  # Splitting needs several times the memory of the text in hand.
_FIRST_LABEL = ord("!")  # Leaves a byte for each known language.


class Streams(NamedTuple):
    """The words of text `n` are `words[starts[n]:starts[n + 1]]`, in order."""

    starts: Array
    words: Array


class _Language(dict[str, int]):
    """Maps a spelling in one language to its word number."""

    def __init__(self, stems: Stems, add_word: Callable[[str, str | None], int]) -> None:
        self.stems = stems
        self.add_word = add_word
        self[GAP] = 0

    def __missing__(self, spelling: str) -> int:
        if len(spelling) > LONGEST_WORD:
            return self[GAP]
        number = self[spelling] = self.add_word(spelling, self.stems.of(spelling))
        return number


class _ChunkCache:
    """The word numbers of each chunk of text seen so far. Most chunks come again and again."""

    def __init__(self) -> None:
        self.table = ChunkTable()
        self.starts, self.words = array("q", [0, 1]), array("i", [0])

    @property
    def size(self) -> int:
        return self.table.size + 8 * len(self.starts) + 4 * len(self.words)

    def split(self, texts: list[bytes], labels: bytes, languages: list[_Language]) -> Sets:
        numbered, fresh = self.table.number(texts, labels)
        for chunk in fresh:
            language = languages[chunk[0] - _FIRST_LABEL]
            spellings = spellings_in(chunk[1:].decode(), language.stems.language)
            self.words.extend(map(language.__getitem__, spellings))
            self.starts.append(len(self.words))
        return expand(numbered, Sets(np.asarray(self.starts), np.asarray(self.words)))


class Lexicon:
    """Numbers the words and stems of one feature's texts as they are first seen."""

    def __init__(self, feature: Words) -> None:
        self.feature = feature
        self.spellings = [GAP]
        self._stems = array("i", [BREAK])
        self._stem_numbers = Vocabulary()
        self._language_numbers = Vocabulary()
        self._languages: list[_Language] = []
        self._cache: _ChunkCache | None = None

    @property
    def stems(self) -> Array:
        """Each word's stem, or STOP or BREAK."""
        return np.array(self._stems, np.int32)

    @property
    def codes(self) -> Array:
        """Each stem's hash, which is the same in every process."""
        return self._stem_numbers.codes()

    def split(self, texts: Sequence[Text]) -> Streams:
        """The texts' words, in the order given."""
        ends = np.fromiter(map(len, map(itemgetter(3), texts)), np.int64).cumsum()
        cuts = np.flatnonzero(np.diff(ends // _CHARACTERS_AT_ONCE)) + 1
        pieces = []
        for start, end in pairwise([0, *cuts.tolist(), len(texts)]):
            try:
                pieces.append(self._split(texts[start:end]))
            except Exception:
                for text in texts[start:end]:
                    with self.feature.naming_item(text[0]):
                        self._split([text])
                raise
        starts = starts_for(np.concatenate([piece.lengths() for piece in pieces]))
        return Streams(starts, np.concatenate([piece.members for piece in pieces]))

    def _split(self, texts: Sequence[Text]) -> Sets:
        languages = list(map(itemgetter(2), texts))
        label_of = {language: self._label(language) for language in dict.fromkeys(languages)}
        # A lone surrogate becomes a question mark.
        encoded = [visible_text(text[3]).encode(errors="replace") for text in texts]
        # It is put back only if all goes well and it has not grown too large.
        cache, self._cache = self._cache or _ChunkCache(), None
        words = cache.split(encoded, bytes(map(label_of.__getitem__, languages)), self._languages)
        if cache.size <= CACHE_BYTES:
            self._cache = cache
        return words

    def _label(self, language: str | None) -> int:
        code = language and language_code(language)
        if code not in self._language_numbers:
            stems = Stems(code, self.feature.min_length, self.feature.stop_words)
            self._languages.append(_Language(stems, self._add_word))
        return _FIRST_LABEL + self._language_numbers[code]

    def _add_word(self, spelling: str, stem: str | None) -> int:
        self.spellings.append(spelling)
        self._stems.append(STOP if stem is None else self._stem_numbers[stem])
        return len(self.spellings) - 1

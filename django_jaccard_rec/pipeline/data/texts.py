"""Texts as streams of word numbers, and the tables that say what the numbers stand for."""

from array import array
from collections.abc import Callable, Sequence
from itertools import pairwise
from operator import itemgetter
from typing import NamedTuple
from zlib import crc32

import numpy as np

from django_jaccard_rec.engine.sets import Array, Sets, starts_for
from django_jaccard_rec.engine.tokens import ChunkTable, expand
from django_jaccard_rec.features.words import Text, Words
from django_jaccard_rec.pipeline.data.numbering import codes_of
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
        self.spelling_codes = np.zeros(1, np.uint32)  # A hash of each word's spelling.
        self.stems = np.array([BREAK], np.int32)  # Each word's stem, or STOP or BREAK.
        self.codes = np.empty(0, np.uint64)  # Each stem's hash, the same in every process.
        self._by_code = np.empty(0, np.int32)  # The stems, in the order of their hashes.
        self._new_stems: list[str | None] = []  # Of the words that `stems` does not reach yet.
        self._languages: list[_Language] = []
        self._cache: _ChunkCache | None = None

    def __getstate__(self) -> dict[str, object]:
        """Without its look-up tables. A spelling that comes again gets a second word number."""
        return vars(self) | {"_languages": [], "_cache": None}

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
            self._number_stems()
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
        known = [each.stems.language for each in self._languages]
        if code not in known:
            stems = Stems(code, self.feature.min_length, self.feature.stop_words)
            self._languages.append(_Language(stems, self._add_word))
        return _FIRST_LABEL + [*known, code].index(code)

    def _add_word(self, spelling: str, stem: str | None) -> int:
        self.spellings.append(spelling)
        self._new_stems.append(stem)
        return len(self.spellings) - 1

    def _number_stems(self) -> None:
        """By their hashes, since a dictionary of a million stems is large and slow to load."""
        new, self._new_stems = self._new_stems, []
        codes = codes_of(list(filter(None, new)))
        places = self.codes.searchsorted(distinct := np.unique(codes), sorter=self._by_code)
        unseen = places == self.codes.searchsorted(distinct, "right", self._by_code)
        numbers = len(self.codes) + np.arange(unseen.sum())
        self._by_code = np.insert(self._by_code, places[unseen], numbers)
        self.codes = np.append(self.codes, distinct[unseen])
        stems = np.full(len(new), STOP, np.int32)
        places = self.codes.searchsorted(codes, sorter=self._by_code)
        stems[np.fromiter(map(bool, new), bool)] = self._by_code[places]
        hashes = map(crc32, map(str.encode, self.spellings[len(self.stems) :]))
        self.spelling_codes = np.append(self.spelling_codes, np.fromiter(hashes, np.uint32))
        self.stems = np.append(self.stems, stems)

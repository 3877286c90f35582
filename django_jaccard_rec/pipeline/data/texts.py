"""Texts as streams of word numbers, and the tables that say what the numbers stand for."""

from array import array
from collections.abc import Iterator, Sequence
from contextlib import closing
from itertools import pairwise
from operator import itemgetter
from typing import NamedTuple
from zlib import crc32

import numpy as np

from django_jaccard_rec.engine.sets import Array, Sets, starts_for
from django_jaccard_rec.engine.tokens import ChunkTable, expand
from django_jaccard_rec.features.words import Text, Words
from django_jaccard_rec.pipeline.data.look_ahead import one_ahead
from django_jaccard_rec.pipeline.data.numbering import codes_of
from django_jaccard_rec.text.languages import language_code
from django_jaccard_rec.text.markup import visible_bytes
from django_jaccard_rec.text.spellings import GAP, LONGEST_WORD, spellings_in
from django_jaccard_rec.text.stems import Stems

STOP = -1  # In place of a stem: the word is a stop word, or too short.
BREAK = -2  # In place of a stem: no phrase continues past here.

CACHE_BYTES = 40 << 20
_CHARACTERS_AT_ONCE = 1 << 20  # Splitting needs several times the memory of the text in hand.
_FIRST_LABEL = ord("!")  # Leaves a byte for each known language.


class Streams(NamedTuple):
    """The words of text `n` are `words[starts[n]:starts[n + 1]]`, in order."""

    starts: Array
    words: Array


class _Numbering:
    """Numbers 64-bit hashes as they are first seen.

    Chinese gives millions of words, where a dictionary is several times larger and slower.
    """

    def __init__(self) -> None:
        self.codes = np.empty(0, np.uint64)
        self._ascending = np.empty(0, np.uint64)
        self._numbers = np.empty(0, np.int32)  # Of those in `_ascending`.

    def number(self, codes: Array) -> tuple[Array, Array]:
        """Each hash's number, and for each new number a position of its hash in `codes`."""
        distinct, inverse = np.unique(codes, return_inverse=True)
        places = self._ascending.searchsorted(distinct)
        new = np.flatnonzero(places == self._ascending.searchsorted(distinct, "right"))
        self._numbers = np.insert(self._numbers, places[new], len(self.codes) + np.arange(len(new)))
        self._ascending = np.insert(self._ascending, places[new], distinct[new])
        self.codes = np.append(self.codes, distinct[new])
        positions = np.empty(len(distinct), np.intp)
        positions[inverse] = np.arange(len(codes))
        return self._numbers[self._ascending.searchsorted(distinct)][inverse], positions[new]


class _ChunkCache:
    """The word numbers of each chunk of text seen so far. Most chunks come again and again."""

    def __init__(self) -> None:
        self.table = ChunkTable()
        self.starts, self.words = array("q", [0, 1]), array("i", [0])

    @property
    def size(self) -> int:
        return self.table.size + 8 * len(self.starts) + 4 * len(self.words)

    def add(self, lengths: Array, words: Array) -> Sets:
        """Take the words of the table's newest chunks, and return those of all."""
        self.starts.frombytes((len(self.words) + lengths.cumsum()).tobytes())
        self.words.frombytes(words.tobytes())
        return Sets(np.asarray(self.starts), np.asarray(self.words))


def _encoded(texts: Sequence[Text]) -> tuple[bytes, ...]:
    return tuple(text[3].encode(errors="surrogatepass") for text in texts)


class Lexicon:
    """Numbers the words and stems of one feature's texts as they are first seen."""

    def __init__(self, feature: Words) -> None:
        self.feature = feature
        self.spellings = [GAP]
        self.spelling_codes = np.zeros(1, np.uint32)  # A hash of each word's spelling.
        self.stems = np.array([BREAK], np.int32)  # Each word's stem, or STOP or BREAK.
        self._stem_numbers = _Numbering()
        self._word_numbers = _Numbering()
        self._languages: list[Stems] = []
        self._cache: _ChunkCache | None = None

    def __getstate__(self) -> dict[str, object]:
        """Without its look-up tables. A spelling that comes again gets a second word number."""
        return vars(self) | {"_word_numbers": _Numbering(), "_languages": [], "_cache": None}

    @property
    def codes(self) -> Array:
        """Each stem's hash, which is the same in every process."""
        return self._stem_numbers.codes

    def split(self, texts: Sequence[Text]) -> Streams:
        """The texts' words, in the order given."""
        ends = np.fromiter(map(len, map(itemgetter(3), texts)), np.int64).cumsum()
        cuts = np.flatnonzero(np.diff(ends // _CHARACTERS_AT_ONCE)) + 1
        parts = [texts[start:end] for start, end in pairwise([0, *cuts.tolist(), len(texts)])]
        # The next part's markup is removed while this one is cut.
        with closing(one_ahead(visible_bytes, map(_encoded, parts))) as visible:
            pieces = [self._split_or_name_item(part, visible) for part in parts]
        starts = starts_for(np.concatenate([piece.lengths() for piece in pieces]))
        return Streams(starts, np.concatenate([piece.members for piece in pieces]))

    def _split_or_name_item(self, part: Sequence[Text], visible: Iterator[Sequence[bytes]]) -> Sets:
        try:
            return self._split(part, next(visible))
        except Exception:
            vars(self).update(self.__getstate__())  # The tables may be half filled.
            fresh = Lexicon(self.feature)
            for text in part:
                with self.feature.naming_item(text[0]):
                    fresh._split([text], visible_bytes(_encoded([text])))
            raise

    def _split(self, texts: Sequence[Text], encoded: Sequence[bytes]) -> Sets:
        languages = list(map(itemgetter(2), texts))
        label_of = {language: self._label(language) for language in dict.fromkeys(languages)}
        cache = self._cache or _ChunkCache()
        numbered, chunks = cache.table.number(encoded, bytes(map(label_of.__getitem__, languages)))
        words = expand(numbered, cache.add(*self._words_in(chunks)))
        self._cache = cache if cache.size <= CACHE_BYTES else None
        return words

    def _label(self, language: str | None) -> int:
        code = language and language_code(language)
        known = [each.language for each in self._languages]
        if code not in known:
            self._languages.append(Stems(code, self.feature.min_length, self.feature.stop_words))
        return _FIRST_LABEL + [*known, code].index(code)

    def _words_in(self, chunks: list[bytes]) -> tuple[Array, Array]:
        """How many words each labelled chunk has, and the numbers of all those words."""
        languages = [chunk[0] - _FIRST_LABEL for chunk in chunks]
        spellings: list[str] = []
        ends = [0]
        for chunk, language in zip(chunks, languages, strict=True):
            spellings += spellings_in(chunk[1:].decode(), self._languages[language].language)
            ends.append(len(spellings))
        lengths = np.diff(ends)
        language_of = np.array(languages, np.int64).repeat(lengths)
        codes = np.fromiter(map(hash, spellings), np.int64, len(spellings)) ^ language_of
        first = len(self.spellings) - len(self._word_numbers.codes)
        numbers, new = self._word_numbers.number(codes.view(np.uint64))
        self._add_words([spellings[at] for at in new.tolist()], language_of[new].tolist())
        return lengths, numbers + first

    def _add_words(self, spellings: list[str], languages: list[int]) -> None:
        spellings = [word if len(word) <= LONGEST_WORD else GAP for word in spellings]
        stemmers = map(self._languages.__getitem__, languages)
        found = list(map(Stems.of, stemmers, spellings, strict=True))
        stems = np.array([STOP if word else BREAK for word in spellings], np.int32)
        numbers, _ = self._stem_numbers.number(codes_of(list(filter(None, found))))
        stems[np.fromiter(map(bool, found), bool)] = numbers
        hashes = np.fromiter(map(crc32, map(str.encode, spellings)), np.uint32)
        self.spellings += spellings
        self.spelling_codes = np.append(self.spelling_codes, hashes)
        self.stems = np.append(self.stems, stems)

"""Texts as streams of word numbers, and the tables that say what the numbers stand for."""

from array import array
from collections.abc import Callable, Sequence
from itertools import count, pairwise
from operator import itemgetter
from typing import NamedTuple

import numpy as np

from django_jaccard_rec.db.aggregates import by_key
from django_jaccard_rec.engine.sets import Array, Sets, starts_for
from django_jaccard_rec.engine.tokens import expand, number_chunks
from django_jaccard_rec.features.words import Text, Words
from django_jaccard_rec.pipeline.data.numbering import Vocabulary
from django_jaccard_rec.text.languages import language_code
from django_jaccard_rec.text.markup import visible_text
from django_jaccard_rec.text.spellings import GAP, LONGEST_WORD, spellings_in
from django_jaccard_rec.text.stems import Stems

STOP = -1  # In place of a stem: the word is a stop word, or too short.
BREAK = -2  # In place of a stem: no phrase continues past here.

CACHE_BYTES = 32 << 20
_BYTES_PER_ENTRY = 140  # Two objects' headers and a place in a dictionary.
_CHARACTERS_AT_ONCE = 4 << 20


class Streams(NamedTuple):
    """The words of text `n` are `words[starts[n]:starts[n + 1]]`, in order."""

    starts: Array
    words: Array


class _Chunks(dict[bytes, bytes]):
    """Maps a chunk of text in one language to its word numbers, packed. Chunks repeat a lot."""

    def __init__(self, stems: Stems, add_word: Callable[[str, str | None], int]) -> None:
        self.stems = stems
        self.add_word = add_word
        self.numbers = {GAP: 0}
        self.size = 0

    def __missing__(self, chunk: bytes) -> bytes:
        numbers = array("i")
        for word in spellings_in(chunk.decode(), self.stems.language):
            if (number := self.numbers.get(word)) is None:
                if len(word) > LONGEST_WORD:
                    number = 0
                else:
                    number = self.numbers[word] = self.add_word(word, self.stems.of(word))
            numbers.append(number)
        packed = self[chunk] = numbers.tobytes()
        self.size += len(chunk) + len(packed) + _BYTES_PER_ENTRY
        return packed


class Lexicon:
    """Numbers the words and stems of one feature's texts as they are first seen."""

    def __init__(self, feature: Words) -> None:
        self.feature = feature
        self.spellings = [GAP]
        self._stems = array("i", [BREAK])
        self._stem_numbers = Vocabulary()
        self._chunks: dict[str | None, _Chunks] = {}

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
        lengths, words = [np.empty(0, np.int64)], [np.empty(0, np.int32)]
        languages = list(map(itemgetter(2), texts))
        codes = {name: name and language_code(name) for name in set(languages)}
        rows_by_code = by_key(zip(map(codes.get, languages), count()))
        for code, rows in rows_by_code.items():
            for batch in _batches(list(map(texts.__getitem__, rows))):
                split = self._split_or_name_item(batch, code)
                lengths.append(split.lengths())
                words.append(split.members)
        streams = Sets(starts_for(np.concatenate(lengths)), np.concatenate(words))
        if len(rows_by_code) > 1:
            order = np.concatenate(list(rows_by_code.values())).argsort().astype(np.int32)
            streams = expand(Sets(np.arange(len(texts) + 1), order), streams)
        return Streams(*streams)

    def _split_or_name_item(self, texts: Sequence[Text], language: str | None) -> Sets:
        try:
            return self._split(texts, language)
        except Exception:
            for text in texts:
                with self.feature.naming_item(text[0]):
                    self._split([text], language)
            raise

    def _split(self, texts: Sequence[Text], language: str | None) -> Sets:
        if language not in self._chunks:
            stems = Stems(language, self.feature.min_length, self.feature.stop_words)
            self._chunks[language] = _Chunks(stems, self._add_word)
        # A lone surrogate becomes a question mark.
        encoded = [visible_text(text[3]).encode(errors="replace") for text in texts]
        numbered, chunks = number_chunks(encoded)
        packed = list(map(self._chunks[language].__getitem__, chunks))
        if sum(each.size for each in self._chunks.values()) > CACHE_BYTES:
            for each in self._chunks.values():
                each.clear()
                each.size = 0
        starts = starts_for(np.fromiter(map(len, packed), np.int64) // 4)
        return expand(numbered, Sets(starts, np.frombuffer(bytearray().join(packed), np.int32)))

    def _add_word(self, spelling: str, stem: str | None) -> int:
        self.spellings.append(spelling)
        self._stems.append(STOP if stem is None else self._stem_numbers[stem])
        return len(self.spellings) - 1


def _batches(texts: Sequence[Text]) -> list[Sequence[Text]]:
    """Splitting needs several times the memory of the texts that it has in hand."""
    ends = np.fromiter(map(len, map(itemgetter(3), texts)), np.int64).cumsum()
    cuts = np.flatnonzero(np.diff(ends // _CHARACTERS_AT_ONCE)) + 1
    return [texts[start:end] for start, end in pairwise([0, *cuts.tolist(), len(texts)])]

"""Text or HTML in, the stems that stand for it out."""

import html
import threading
from collections import Counter
from collections.abc import Iterable, Iterator
from functools import cache
from itertools import chain, pairwise

import regex
import Stemmer
import stopwords
from django.conf import settings
from selectolax.lexbor import LexborHTMLParser

from django_jaccard_rec.text.folding import fold

_UNSPACED = r"\p{Han}\p{Hiragana}\p{Katakana}ー\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}"
_LETTER = rf"[[\p{{L}}\p{{N}}\p{{M}}]--[{_UNSPACED}]]"
_TOKEN = regex.compile(
    rf"(?P<word>(?!\p{{M}}){_LETTER}+(?:'{_LETTER}+)*(?:(?:\+\+|#)(?!{_LETTER}))?)"
    r"|(?P<katakana>\p{Katakana}[\p{Katakana}ー]+)"
    r"|(?P<hiragana>\p{Hiragana}+)"
    r"|(?P<unspaced>\p{Han}+|[\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}]+)",
    regex.V1,
)
# A word's script can tell its language where the site's own language does not.
_LANGUAGES_BY_SCRIPT = {
    regex.compile(r"\p{Cyrillic}"): ("ru", "uk", "bg", "sr", "be", "kk", "mk"),
    regex.compile(r"\p{Devanagari}"): ("hi", "mr", "ne"),
    regex.compile(r"\p{Arabic}"): ("ar", "fa", "ur"),
    regex.compile(r"\p{Greek}"): ("el",),
}
_NOT_IN_LATIN = {*chain(*_LANGUAGES_BY_SCRIPT.values()), "he", "ja", "ko", "th", "zh"} - {"sr"}
# Without one of these, a "<" is text, as in Vec<String> or x<y.
_MARKUP = regex.compile(r"</[a-z]|/>|<!--|<(?:br|embed|hr|img|li|p)[\s>]", regex.IGNORECASE)
_INLINE_TAGS = ["a", "b", "code", "em", "i", "mark", "span", "strong", "sub", "sup", "u", "wbr"]
_CACHED_CHUNKS = 200_000


def language_code(language: str) -> str:
    """The ISO 639-1 code in a Django code such as `pt-br`."""
    code = (settings.LANGUAGE_CODE if language == "auto" else language).lower()
    code = code.replace("_", "-").partition("-")[0]
    return "no" if code in ("nb", "nn") else code


@cache
def _stemmer(code: str) -> "Stemmer.Stemmer | None":
    try:
        return Stemmer.Stemmer(code, 0)
    except KeyError:
        return None


@cache
def _stop_words(code: str) -> frozenset[str]:
    return frozenset(map(fold, stopwords.safe_get_stopwords(code)))


def is_supported(language: str) -> bool:
    code = language_code(language)
    return len(code) == 2 and bool(_stemmer(code) or _stop_words(code))


def _chunks(text: str) -> list[str]:
    """The visible text, cut at spaces."""
    if "<" in text and _MARKUP.search(text):
        page = LexborHTMLParser(text)
        page.strip_tags(["script", "style", "template"])
        page.unwrap_tags(_INLINE_TAGS)
        page.merge_text_nodes()
        return page.text(separator=" ").split()
    return html.unescape(text).split()


class WordSplitter(dict[str, tuple[str, ...]]):
    """Maps a chunk of text to its stems. Chunks repeat, so most cost one dictionary look-up."""

    # Stemmers are not thread-safe.
    _stemming = threading.Lock()

    def __init__(self, language: str | None, min_length: int) -> None:
        self.language = language
        self.min_length = min_length

    def __missing__(self, chunk: str) -> tuple[str, ...]:
        if len(self) >= _CACHED_CHUNKS:
            self.clear()
        stems = self[chunk] = tuple([stem for stem, _ in self._words(chunk)])
        return stems

    def stems(self, texts: Iterable[str], limit: int | None) -> list[str]:
        """The distinct stems; past `limit`, the most frequent, and of equals the earliest."""
        chunks = chain.from_iterable(map(_chunks, texts))
        found = list(chain.from_iterable(map(self.__getitem__, chunks)))
        if limit is None or len(found) <= limit:
            return list(dict.fromkeys(found))
        counts = Counter(found)
        return sorted(counts, key=counts.__getitem__, reverse=True)[:limit]

    def spellings(self, texts: Iterable[str]) -> dict[str, str]:
        """For each stem, the first word that gave it."""
        chunks = dict.fromkeys(chain.from_iterable(map(_chunks, texts)))
        return dict(reversed([pair for chunk in chunks for pair in self._words(chunk)]))

    def _words(self, chunk: str) -> Iterator[tuple[str, str]]:
        # Soft hyphens and joiners sit inside words without being part of them.
        text = fold(chunk).translate({0x2019: "'", 0xAD: None, 0x200C: None, 0x200D: None})
        for token in _TOKEN.finditer(text):
            word, kind = token.group(), token.lastgroup
            if kind == "word":
                if len(word) >= self.min_length and (stem := self._stem(word)):
                    yield stem, word
            elif kind == "katakana":
                yield word.rstrip("ー"), word
            # Hiragana mostly spells particles and endings: the stop words of Japanese.
            elif kind == "unspaced" or self.language is None:
                for pair in [a + b for a, b in pairwise(word)] or [word]:
                    yield pair, pair

    def _stem(self, word: str) -> str | None:
        if self.language is None:
            return word
        code = self._language_of(word, self.language)
        if word in _stop_words(code):
            return None
        stemmer = _stemmer(code)
        with self._stemming:
            return stemmer.stemWord(word) if stemmer else word

    @staticmethod
    def _language_of(word: str, declared: str) -> str:
        if word.isascii():
            return "en" if declared in _NOT_IN_LATIN else declared
        for script, codes in _LANGUAGES_BY_SCRIPT.items():
            if script.match(word):
                return declared if declared in codes else codes[0]
        return declared


_splitter = cache(WordSplitter)


def splitter_for(language: str | None, min_length: int) -> WordSplitter:
    return _splitter(language and language_code(language), min_length)

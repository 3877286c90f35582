"""The stem that stands for a word, whichever way it was typed or inflected."""

import re
from collections.abc import Callable, Iterable

from django_jaccard_rec.text.accents import with_accented_ending, without_accents
from django_jaccard_rec.text.folding import fold_word
from django_jaccard_rec.text.korean import without_particles
from django_jaccard_rec.text.languages import language_of, stemmer_for, stop_words
from django_jaccard_rec.text.spellings import spellings_in

_UNSPACED = re.compile("[\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff\u3005-\u30ff\u3400-\u9fff]")
_JOINING = re.compile(r"""[-_'"·]|(?<=[a-z])\.""")


class Stems:
    """The rules of one language, or with None of no language. Threads cannot share them."""

    def __init__(self, language: str | None, min_length: int, ignored: Iterable[str]) -> None:
        self.language = language
        self.min_length = min_length
        self._stemmers: dict[str, Callable[[str], str]] = {"ko": without_particles}
        self._ignored: set[str | None] = set()
        # Without its hyphen, since to ignore e-mail is not to ignore mail.
        chunks = " ".join(ignored).replace("-", "").split()
        self._ignored = {self.of(w) for chunk in chunks for w in spellings_in(chunk, language)}

    def of(self, spelling: str) -> str | None:
        """The word's stem, or None if the word does not count."""
        if not spelling.isascii() and _UNSPACED.match(spelling):
            stem = self._unspaced(spelling)
        elif self._length(spelling) < self.min_length:
            return None
        else:
            word = fold_word(spelling)
            stem = word if self.language is None else self._stem(word, self.language)
        return stem if stem and stem not in self._ignored else None

    def _length(self, spelling: str) -> int:
        # A capital such as R is a name, and a Korean syllable is a word.
        is_name = self.language is not None and spelling.isalpha() and not spelling.islower()
        return max(len(spelling), 2 if is_name else 1)

    def _unspaced(self, word: str) -> str | None:
        if self.language is not None and ("的" in word or word in stop_words("zh")):
            return None
        return word.rstrip("ー")  # Katakana words are written with and without it.

    def _stem(self, word: str, declared: str) -> str | None:
        code = language_of(word, declared)
        stop = stop_words(code)
        if not word.isalnum() and word not in stop:
            if all(part in stop for part in word.split("-")):
                return None
            # Turkish sets a name's endings off with an apostrophe, as English does the possessive.
            word = word.partition("'")[0] if code in ("az", "tr") else word.removesuffix("'s")
            word = _JOINING.sub("", word)
        bare = without_accents(word, code)
        # The lists of other scripts than Latin leave the accents out.
        if word in stop or (bare in stop and not bare.isascii()):
            return None
        if code not in self._stemmers:
            stemmer = stemmer_for(code)
            self._stemmers[code] = stemmer.stemWord if stemmer else str
        # Accents go first, so that a word always gives the same stem with and without them.
        word = with_accented_ending(bare, code)
        return without_accents(self._stemmers[code](word).replace("ı", "i"), code)

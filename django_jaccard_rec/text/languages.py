"""Which language a word is in, and that language's stop words."""

from functools import cache
from importlib.resources import files
from itertools import chain

import regex
import Stemmer
from django.conf import settings
from django.conf.locale import LANG_INFO

from django_jaccard_rec.text.accents import without_accents
from django_jaccard_rec.text.folding import fold_word
from django_jaccard_rec.text.korean import PARTICLES

_SAME_RULES = {"bs": "sr", "hr": "sr", "nb": "no", "nn": "no"}
# A word's script tells its language where the text's language is not written in that script.
_BY_SCRIPT = {
    "Cyrillic": ("ru", "be", "bg", "kk", "ky", "mk", "mn", "os", "sr", "tg", "tt", "udm", "uk"),
    "Arabic": ("ar", "ckb", "fa", "ug", "ur"),
    "Devanagari": ("hi", "mr", "ne"),
    "Armenian": ("hy",),
    "Bengali": ("bn",),
    "Georgian": ("ka",),
    "Greek": ("el",),
    "Han": ("zh",),
    "Hangul": ("ko",),
    "Hebrew": ("he", "yi"),
    "Tamil": ("ta",),
    "Telugu": ("te",),
}
_SCRIPT = regex.compile("|".join(rf"(?P<{script}>\p{{{script}}})" for script in _BY_SCRIPT))
_NOT_IN_LATIN = {*chain(*_BY_SCRIPT.values()), "ja", "km", "kn", "ml", "my", "pa", "th"} - {"sr"}


def language_code(language: str) -> str:
    """The language whose rules serve a code such as `pt-br` or `auto`, or "" if it is unknown."""
    code = (settings.LANGUAGE_CODE if language == "auto" else language).strip().lower()
    code = code.replace("_", "-").partition("-")[0]
    code = _SAME_RULES.get(code, code)
    return code if code in LANG_INFO or code in _listed() or stemmer_for(code) else ""


def language_of(word: str, declared: str) -> str:
    """The language of a word in a text of the declared language."""
    if not word.isascii() and (script := _SCRIPT.match(word)):
        codes = _BY_SCRIPT[script.lastgroup]
        return declared if declared in codes else codes[0]
    return "en" if declared in _NOT_IN_LATIN else declared


def stemmer_for(code: str) -> Stemmer.Stemmer | None:
    """A new Snowball stemmer, if there is one. Threads cannot share it."""
    try:
        return Stemmer.Stemmer(code, 0) if code.isascii() and len(code) == 2 else None
    except KeyError:
        return None


@cache
def _listed() -> dict[str, list[str]]:
    listed: dict[str, list[str]] = {"ko": [*PARTICLES]}
    for name in ("lucene.txt", "corrections.txt"):
        for line in (files(__package__) / "stop_words" / name).read_text("utf-8").splitlines():
            code, *words = line.split()
            if code != "#":
                listed.setdefault(code, []).extend(words)
    return listed


@cache
def stop_words(code: str) -> frozenset[str]:
    """Folded, and also without accents. Adding an accent makes another word: French mais, maïs."""
    listed = set(map(fold_word, _listed().get(code, [])))
    topics = {word[1:] for word in listed if word.startswith("-")}
    return frozenset((listed | {without_accents(word, code) for word in listed - topics}) - topics)

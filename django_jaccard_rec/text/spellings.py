"""The words in a chunk of text, which is what lies between two spaces, as they were typed."""

import html
import re
from collections.abc import Iterator
from operator import add

import regex

from django_jaccard_rec.text.folding import normalise

GAP = ""  # In place of a word: no phrase continues past here.
LONGEST_WORD = 64  # Anything longer is a hash or encoded data.

# Emphasis and the brackets of a link sit inside phrases. Other signs end them.
_IN_PHRASE = "*_`[]"
_UNSPACED = r"\p{Han}\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}"
_OWN_RULES = rf"{_UNSPACED}\p{{Hiragana}}\p{{Katakana}}ー\p{{Hangul}}"
_LETTER = rf"[[\p{{L}}\p{{N}}\p{{M}}\u200c\u200d]--[{_OWN_RULES}]]"
_INSIDE_WORD = r"""['’‘·׳״]|(?<=\d)[.,](?=\d)|(?<=\p{Hebrew})\""""
_PART = rf"(?![\p{{M}}\u200c\u200d]){_LETTER}++(?:(?:{_INSIDE_WORD}){_LETTER}++)*+"
_HYPHEN = re.compile(r"[-‐_־]++|\.(?=js)", re.IGNORECASE)
_IN_ADDRESS = rf"[^\s<>\"`\]{_OWN_RULES}、。,]"
_TOKEN = regex.compile(
    rf"(?P<unspaced>\p{{Han}}++|[[{_UNSPACED}]--\p{{Han}}]++)"
    # Addresses, and what reStructuredText puts around a link or a term.
    rf"|(?P<markup>(?i:[a-z]{{2,9}}://|www\.|mailto:|data:\w++/){_IN_ADDRESS}++"
    rf"|[\w.+-]{{1,64}}+@[a-z\d-]{{1,63}}+\.[a-z][\w.-]*+"
    rf"|(?:[a-z\d-]{{1,63}}+\.){{1,4}}[a-z]{{2,6}}/(?<![.]js/){_IN_ADDRESS}++|\.(?:com|org)\b"
    r"|(?<![\w:]):[a-z][\w:+-]{0,40}:(?=`|$)|^:::\w++|^<[^<>]++>`)"
    rf"|(?P<name>(?i:\.net|(?:\p{{L}}\.){{1,8}}[a-z](?<=[a-z]\.[a-z])|[a-z]{{1,2}}&[a-z]{{1,2}})"
    rf"(?!{_LETTER})|(?i:[a-z]{{1,12}}+\+\+(?![a-z])|[a-z]#(?!{_LETTER})))"
    rf"|(?P<word>{_PART}(?:(?:[-‐־]|_++|\.(?=(?i:js)\b))(?![a-zA-Z]{{1,12}}+(?:\+\+|#)){_PART})*+"
    r"|\p{Hangul}++)"
    r"|(?P<katakana>\p{Katakana}[\p{Katakana}ー]++)"
    r"|(?P<hiragana>\p{Hiragana}++)"
    rf"|(?P<sign>[^{re.escape(_IN_PHRASE)}\s])",
    regex.V1,
)
_ENTITY = re.compile(r"&(?:#\d{1,7}|#[xX][\da-fA-F]{1,6}|\w{2,32});", re.ASCII)
# Articles and pronouns that French, Italian and Catalan join to the next word.
_ELISION = re.compile(
    r"^(?:[cdjlmnstv]|\w*qu|(?:a|co|da|de|ne|que|su)(?:ll|gl)|un|quest|anch|senz|tutt|dov|cos|com)"
    r"['’‘](?=.)",
    re.IGNORECASE,
)
_VERSION = re.compile(r"(v?\d+\.\d+)\.\d+")  # Release 3.12.1 is also about 3.12.
_SIGNS = ".,;:!?()\"'"
# Many others are one such word in brackets, quotes or emphasis.
_WRAPPED = re.compile(
    rf"""([("'{re.escape(_IN_PHRASE)}]*+)(?!(?i:www\.|mailto:))([a-zA-Z0-9]++)"""
    rf"([{re.escape(_SIGNS + _IN_PHRASE)}]*+)"
)


def spellings_in(chunk: str, language: str | None) -> list[str]:
    """The words in order, and GAP for each run of punctuation."""
    # Most chunks are one plain word, perhaps with punctuation after it.
    word = chunk.rstrip(_SIGNS)
    if word.isascii() and word.isalnum():
        return [word] if word == chunk else [word, GAP]
    if wrapped := _WRAPPED.fullmatch(chunk):
        before, word, after = (part.strip(_IN_PHRASE) for part in wrapped.groups())
        return [GAP] * bool(before) + [word] + [GAP] * bool(after)
    if "&" in chunk:
        chunk = _ENTITY.sub(lambda entity: html.unescape(entity[0]), chunk)
    if language == "ca":
        chunk = chunk.replace("l.l", "l·l")
    words: list[str] = []
    # Normalising would turn the trade mark sign into letters.
    for token in _TOKEN.finditer(normalise(chunk.replace("™", " "))):
        word, kind = token.group(), token.lastgroup
        if kind == "word":
            words += [word] if word.isalpha() else _parts(word, language)
        elif kind in ("name", "katakana"):
            words.append(word)
        # Hiragana mostly spells particles and endings: the stop words of Japanese.
        elif kind == "unspaced" or (kind == "hiragana" and language is None):
            words += _pairs(word)
        elif not words or words[-1] != GAP:
            words.append(GAP)
    return words or [GAP]


def _pairs(run: str) -> list[str]:
    """Where no spaces show the words, every two neighbouring characters stand for one."""
    pairs = list(map(add, run, run[1:], strict=False)) or [run]
    spaced = [GAP] * (2 * len(pairs) + 1)
    spaced[1::2] = pairs
    return spaced


def _parts(word: str, language: str | None) -> Iterator[str]:
    """A word such as back-end stands for itself, which matches backend, and for its parts."""
    parts = _HYPHEN.split(word)
    if language in ("ca", "fr", "it"):
        if _ELISION.match(word):
            yield GAP
        word, *parts = (_ELISION.sub("", each) for each in [word, *parts])
    if len(parts) == 1 or language is None:
        yield from parts
        if language is not None and (version := _VERSION.fullmatch(word)):
            yield from (GAP, version[1])
        return
    if len(parts) == 2:
        yield from (word, GAP)
    # Alone, the e of e-mail would match that of e-book.
    yield from (part if len(part) > 1 else GAP for part in parts)

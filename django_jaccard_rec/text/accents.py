"""Words with and without their accents, which people leave out or cannot type."""

import re
import unicodedata
from functools import cache

# Marked letters that a language counts as letters of their own, or spells out.
_OWN_LETTERS = {
    **{code: {letter: letter for letter in "åäöæø"} for code in ("da", "fi", "no", "sv")},
    "de": {"ä": "ae", "ö": "oe", "ü": "ue"},
    "es": {"ñ": "ñ"},
    "et": {letter: letter for letter in "äöõü"},
    "is": {letter: letter for letter in "áéíóúýæöðþ"},
    "sr": {"đ": "dj"},
}
_WITHOUT_MARKS = {
    **dict(zip("łđðøħёѐѝ", "lddohееи", strict=True)),
    **dict(zip("أإآٱةىۀ", "ااااهيه", strict=True)),
    **{"æ": "ae", "þ": "th", "\u0901": "\u0902", "\u093c": ""},  # The last two are Devanagari.
    **dict.fromkeys(map(chr, range(0x300, 0x370)), ""),  # Left over, as stress marks are.
}
_VIETNAMESE_TONE = re.compile("([\u0300\u0301\u0303\u0309\u0323])(.*)")
# Stemmers know these endings only with their accents.
_ENDINGS = {
    "ar": "ة",
    "ca": "ió ància ça iós èixer ístic",
    "cs": "ím ých ích ého ího ým ám ách ými krát omí tí ími",
    "es": "ían ería tió ogía íamos fía tía éis ndió eció",
    "fr": "ée ées ité ités ère ères èrement",
    "hu": "ó ól ják ját ően ként őben ján óan óban iót",
    "lt": "čiu ėje ėjo ėti čio čia škai ųjų čiai čiau žia čius ėja ėse žiu žio ėjas nį ių",
    "pl": "ć ów ł ją ła łem ło łam ły ących ąc śmy ące ący ść łeś jęcie",
    "pt": "ão ção ções ência ências ância ável áveis ível uída ária íamos",
    "ro": "ză ție ți ând ște ția că ști ției ră tăți și țiile ții tății țiuni",
}
_TURKISH_BACK = re.compile("a[^e]*$")
_TURKISH_SOFT_G = re.compile("(?<=[aeıioöuü])g(?=[aeıiuü])")


@cache
def _table(code: str) -> dict[int, str]:
    latin_and_greek = map(chr, [*range(0xC0, 0x400), *range(0x1E00, 0x2000)])
    bases = {letter: unicodedata.normalize("NFD", letter)[0] for letter in latin_and_greek}
    return str.maketrans(bases | _WITHOUT_MARKS | _OWN_LETTERS.get(code, {}))


@cache
def _endings(code: str) -> dict[str, str]:
    endings = sorted(_ENDINGS.get(code, "").split(), key=len, reverse=True)
    return {without_accents(ending, code): ending for ending in endings}


def without_accents(word: str, code: str) -> str:
    """A folded word, without the marks that writers of the language may leave out."""
    if code in ("da", "no"):
        word = word.replace("aa", "å")
    if word.isascii():
        return word
    if code == "vi":
        # Tones tell words apart, but are put on either vowel: hòa, hoà.
        return _VIETNAMESE_TONE.sub(r"\2\1", unicodedata.normalize("NFD", word))
    return word.translate(_table(code))


def with_accented_ending(word: str, code: str) -> str:
    """A word without accents, with those put back that its stemmer looks for."""
    if code == "tr":
        # Its endings follow vowel harmony, which the last a or e gives away.
        if _TURKISH_BACK.search(word):
            word = word.replace("i", "ı")
        elif "e" in word:
            word = word.replace("u", "ü").replace("o", "ö")
        return _TURKISH_SOFT_G.sub("ğ", word)
    for bare, ending in _endings(code).items():
        if word.endswith(bare):
            return word.removesuffix(bare) + ending
    return word

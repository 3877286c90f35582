"""The one rule for when two pieces of text are the same."""

import re
import unicodedata

# What pasting brings along unseen: soft hyphens, zero-width spaces, direction marks and the
# selectors of an emoji's style.
_INVISIBLE = re.compile(
    "[\u00ad\u061c\u200b\u200e\u200f\u202a-\u202e\u2060\u2066-\u2069\ufe0e\ufe0f\ufeff]"
)
_SURROGATE = re.compile("[\ud800-\udfff]")
# Normalising sorts a run of combining marks in quadratic time. No word or tag has a run this long.
_LONG_RUN = re.compile(r"([^\w\s][^\w\s]{254})[^\w\s]+")
_OPTIONAL = re.compile(
    "(?<=i)\u0307+"  # The dot that İ leaves behind in lower case.
    "|[\u0591-\u05bd\u05bf\u05c1\u05c2\u05c4\u05c5\u05c7]"  # Hebrew vowel points.
    "|[\u0640\u064b-\u0652\u0670]"  # Arabic vowel signs, and the stroke that stretches a word.
    "|\u200c|(?<=[\u0600-\u0dff])\u200d+"  # Joiners in words. Those in emoji change the picture.
)
# I is the capital of both i and the Turkish ı. They are one letter only where capitals are usual,
# at the start of a word, since elsewhere they tell words apart: kır and kir, dış and diş.
_FIRST_DOTLESS_I = re.compile(r"\bı\u0307*")
# What different keyboards type for the same letter or sign.
_KEYBOARDS = str.maketrans(
    {
        **dict.fromkeys("‘’ʻʼ׳", "'"),
        **dict.fromkeys("‐‒–—−־", "-"),
        **dict(zip("٠١٢٣٤٥٦٧٨٩۰۱۲۳۴۵۶۷۸۹", "0123456789" * 2, strict=True)),
        **dict(zip("یکșț״", 'يكşţ"', strict=True)),  # Persian, Romanian and Hebrew.
        **dict(zip("ൺൻർൽൾൿ", ["ണ്", "ന്", "ര്", "ല്", "ള്", "ക്"], strict=True)),  # Malayalam.
        "œ": "oe",
    }
)


def encodable(text: str) -> str:
    """Without lone surrogates, which JSON can hold and no page can."""
    return _SURROGATE.sub("\ufffd", text)


def normalise(text: str) -> str:
    """Drop differences of Unicode form, and nothing that a reader would notice."""
    if text.isascii():
        return text
    text = _INVISIBLE.sub("", encodable(text))
    text = text.replace("´", "'")  # A key that is often typed for the apostrophe.
    text = text.replace("\uff9e", "\u3099").replace("\uff9f", "\u309a")  # They become marks.
    return unicodedata.normalize("NFKC", _LONG_RUN.sub(r"\1", text) if len(text) > 255 else text)


def fold(text: str) -> str:
    """Drop differences of case, Unicode form, keyboard and spacing. Keep accents and emoji."""
    text = normalise(text).casefold()
    if not text.isascii():
        # Normalised again, since folding the case can take a letter apart.
        text = normalise(_OPTIONAL.sub("", text.translate(_KEYBOARDS)))
        if "ı" in text:
            text = normalise(_FIRST_DOTLESS_I.sub("i", text))
    return " ".join(text.split())


def fold_word(word: str) -> str:
    """Like `fold`, for running text, where a word in capitals must match too: IŞIK and ışık."""
    return fold(word.replace("ı", "i"))

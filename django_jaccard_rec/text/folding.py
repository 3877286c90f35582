"""The one rule for when two pieces of text are the same."""

import re
import unicodedata

# What pasting brings along unseen: soft hyphens, zero-width spaces, direction marks and the
# selectors of an emoji's style. Joiners stay, since they change emoji and Persian words.
_INVISIBLE = re.compile("[\u00ad\u200b\u200e\u200f\u2060\ufe0e\ufe0f\ufeff]")


def fold(text: str) -> str:
    """Drop differences of case, Unicode form and spacing. Keep accents and emoji."""
    if not text.isascii():
        text = unicodedata.normalize("NFKC", _INVISIBLE.sub("", text))
    # Normalised again, since folding the case can take a letter apart.
    return " ".join(unicodedata.normalize("NFKC", text.casefold()).split())

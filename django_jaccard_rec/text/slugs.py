"""Slugs for tags. Django's `slugify` drops vowel signs, emoji and the ends of C++ and C#."""

import re
import unicodedata
from hashlib import sha256

from django_jaccard_rec.text.folding import normalise

MAX_SLUG_LENGTH = 255

_SPELT_OUT = {"+": " plus ", "#": " sharp ", "&": " and ", "'": "", "’": ""}
_LONGEST_STEM = 200


def slug_for(name: str, attempt: int = 0) -> str:
    """The readable slug of a name or, for when that is taken, one with a suffix."""
    # Not `fold`, which would respell Turkish and Persian. İ leaves a dot behind in lower case.
    lower = normalise(normalise(name).casefold().replace("i\u0307", "i"))
    stem = "-".join("".join(map(_spell, lower)).split())[:_LONGEST_STEM]
    if stem and not attempt:
        return stem
    suffix = sha256(f"{attempt} {lower}".encode()).hexdigest()[:8]
    return f"{stem or 'tag'}-{suffix}"


def has_suffix(slug: str, name: str) -> bool:
    """Whether `slug_for` gave this slug because the readable one was taken."""
    return re.fullmatch(rf"{re.escape(slug_for(name))}-[0-9a-f]{{8}}", slug) is not None


def _spell(character: str) -> str:
    category = unicodedata.category(character)
    if category[0] in "LMN":
        return character
    if category == "So":
        return f" {unicodedata.name(character, '').lower()} "
    return _SPELT_OUT.get(character, " ")

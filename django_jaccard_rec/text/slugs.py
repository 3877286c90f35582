"""Slugs for tags. Django's `slugify` drops vowel signs, emoji and the ends of C++ and C#."""

import unicodedata
from hashlib import sha256

_SPELT_OUT = {"+": " plus ", "#": " sharp ", "&": " and ", "'": "", "’": ""}
_LONGEST_STEM = 200


def slug_for(folded: str, attempt: int = 0) -> str:
    """The readable slug of a folded name or, for when that is taken, one with a suffix."""
    stem = "-".join("".join(map(_spell, folded)).split())[:_LONGEST_STEM]
    if stem and not attempt:
        return stem
    suffix = sha256(f"{attempt} {folded}".encode()).hexdigest()[:8]
    return f"{stem or 'tag'}-{suffix}"


def _spell(character: str) -> str:
    category = unicodedata.category(character)
    if category[0] in "LMN":
        return character
    if category == "So":
        return f" {unicodedata.name(character, '').lower()} "
    return _SPELT_OUT.get(character, " ")

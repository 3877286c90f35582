"""The one rule for when two pieces of text are the same."""

import unicodedata


def fold(text: str) -> str:
    """Drop differences of case, Unicode form and spacing. Keep accents and emoji."""
    # Normalised twice, since folding the case can take a letter apart.
    folded = unicodedata.normalize("NFKC", unicodedata.normalize("NFKC", text).casefold())
    return " ".join(folded.split())

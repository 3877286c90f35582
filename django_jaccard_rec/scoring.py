"""The constants of the arithmetic. The engine is the same for any of them."""

from dataclasses import dataclass


@dataclass(frozen=True, kw_only=True)
class Scoring:
    rarity: float = 2.0
    shrink: float = 2.0
    neighbours: int | None = 200
    max_words: int | None = 64


TEXTBOOK = Scoring(rarity=0, shrink=0, neighbours=None, max_words=None)

"""The constants of the arithmetic. The engine is the same for any of them."""

from dataclasses import dataclass, fields
from math import isfinite

from django_jaccard_rec.limits import MAX_STORED


@dataclass(frozen=True, kw_only=True)
class Scoring:
    """See docs/scores.md for the formulas that these go into."""

    # Related items.
    rarity: float = 2.0
    tag_boost: float = 2.0
    shrink: float = 6.0
    count_unshared: bool = False
    term_budget: int | None = 12
    # Similar users and recommendations.
    favourite_rarity: float = 0.5
    user_shrink: float = 1.0
    neighbours: int | None = 200
    vote_power: float = 1.3
    neighbour_damping: float = 0.25
    popularity_damping: float = 0.1
    likeness: float = 0.8
    likeness_popularity: float = 0.2
    # Caps that keep awkward data from taking quadratic time.
    max_words: int | None = 64
    max_common_terms: int | None = 8
    common_above: int | None = 1000
    max_fans: int | None = 1000
    max_favourites: int | None = 1000

    def __post_init__(self) -> None:
        for field in fields(self):
            value = getattr(self, field.name)
            if field.type is float:
                most = (
                    100 if field.name in ("tag_boost", "shrink", "user_shrink", "likeness") else 4
                )
                valid = isinstance(value, int | float) and isfinite(value) and 0 <= value <= most
                expected = f"a number from 0 to {most}"
            elif field.type is bool:
                valid, expected = isinstance(value, bool), "True or False"
            else:
                most = 10 * MAX_STORED if field.name == "neighbours" else 2**31
                valid = value is None or (isinstance(value, int) and 1 <= value <= most)
                expected = f"None or a whole number from 1 to {most}"
            if not valid:
                raise ValueError(f"Scoring.{field.name} must be {expected}, not {value!r}.")


TEXTBOOK = Scoring(
    rarity=0,
    tag_boost=1,
    shrink=0,
    count_unshared=True,
    term_budget=None,
    favourite_rarity=0,
    user_shrink=0,
    neighbours=None,
    vote_power=1,
    neighbour_damping=0,
    popularity_damping=1,
    likeness=0,
    likeness_popularity=0,
    max_words=None,
    max_common_terms=None,
    max_fans=None,
    max_favourites=None,
)

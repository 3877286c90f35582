"""The constants of the arithmetic. The engine is the same for any of them."""

from dataclasses import dataclass, fields
from math import inf

from django_jaccard_rec.limits import MAX_STORED

# The ranges that differ from 0 to 4 for a number, and from 1 to 2³¹ for a whole number.
_RANGES: dict[str, tuple[float, float]] = {
    **dict.fromkeys(["tag_boost", "fan_boost", "date_boost", "shrink"], (0, 100)),
    **dict.fromkeys(["user_shrink", "likeness", "popularity_prior", "next_item_boost"], (0, 100)),
    **dict.fromkeys(["min_score", "notice_share", "history_fading"], (0, 1)),
    **dict.fromkeys(["date_scale", "half_life"], (0.001, inf)),
    "neighbours": (1, 10 * MAX_STORED),
}


@dataclass(frozen=True, kw_only=True)
class Scoring:
    """See docs/scores.md for the formulas that these go into."""

    # Related items.
    rarity: float = 1.5
    long_text_rarity: float = 2.0
    tag_boost: float = 2.0
    fan_boost: float = 0.75
    shrink: float = 8.0
    count_unshared: bool = False
    term_budget: int | None = 12
    word_budget: int | None = 24
    long_text: int | None = 20
    notice_share: float | None = 0.03
    date_boost: float = 1.0
    date_scale: float = 120.0
    min_score: float = 0.01
    nearest_ties: bool = True
    # Behaviour. A full run estimates those that are None from the site's data.
    min_people: int = 3
    history_fading: float | None = None
    order_matters: bool | None = None
    half_life: float | None = None
    popularity_prior: float | None = None
    next_item_boost: float = 6.0
    # Similar users and recommendations.
    favourite_rarity: float = 0.5
    user_shrink: float = 1.0
    neighbours: int | None = 200
    vote_power: float = 1.3
    neighbour_damping: float = 0.25
    popularity_damping: float = 0.1
    likeness: float = 0.8
    reverse_likeness: float = 0.5
    likeness_popularity: float = 0.2
    likeness_rarity: float = 0.15
    # Caps that keep awkward data from taking quadratic time.
    max_words: int | None = 256
    max_common_terms: int | None = 12
    common_above: int | None = 1000
    max_fans: int | None = 1000
    max_favourites: int | None = 1000
    max_group_size: int | None = 200

    def __post_init__(self) -> None:
        for field in fields(self):
            value = getattr(self, field.name)
            is_whole = field.type in (int, int | None)
            least, most = _RANGES.get(field.name, (1, 2**31) if is_whole else (0, 4))
            valid = isinstance(value, int if is_whole else int | float) and least <= value <= most
            expected = f"a {'whole ' * is_whole}number from {least} to {most}"
            if field.type in (bool, bool | None):
                valid, expected = isinstance(value, bool), "True or False"
            if field.type not in (int, float, bool):
                valid, expected = valid or value is None, f"None or {expected}"
            if not valid:
                raise ValueError(f"Scoring.{field.name} must be {expected}, not {value!r}.")


TEXTBOOK = Scoring(
    rarity=0,
    long_text_rarity=0,
    tag_boost=1,
    fan_boost=1,
    shrink=0,
    count_unshared=True,
    term_budget=None,
    word_budget=None,
    long_text=None,
    notice_share=None,
    date_boost=0,
    min_score=0,
    nearest_ties=False,
    min_people=1,
    history_fading=1,
    order_matters=False,
    half_life=inf,
    popularity_prior=0,
    next_item_boost=0,
    favourite_rarity=0,
    user_shrink=0,
    neighbours=None,
    vote_power=1,
    neighbour_damping=0,
    popularity_damping=1,
    likeness=0,
    likeness_popularity=0,
    likeness_rarity=0,
    max_words=None,
    max_common_terms=None,
    max_fans=None,
    max_favourites=None,
    max_group_size=None,
)

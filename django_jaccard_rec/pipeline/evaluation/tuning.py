"""Searching the few constants that matter, one at a time."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any

from django_jaccard_rec.scoring import Scoring

type Choices = dict[str, tuple[float, ...]]

_TERMS: Choices = {
    "tag_boost": (1.0, 2.0, 4.0),
    "rarity": (1.0, 1.5, 2.0),
    "shrink": (3.0, 8.0, 16.0),
}
PERSONAL: Choices = {
    "likeness": (0.2, 0.4, 0.8, 1.6, 3.2),
    "popularity_damping": (0.0, 0.1, 0.2, 0.3, 0.45),
    "favourite_rarity": (0.0, 0.25, 0.5, 0.75, 1.0),
    "neighbours": (25, 50, 100, 200, 400),
    "neighbour_damping": (0.0, 0.25, 0.5),
    "vote_power": (1.0, 1.3, 2.0),
    **_TERMS,
}
NEXT_ITEM: Choices = {"next_item_boost": (1.0, 3.0, 6.0, 12.0, 50.0), **_TERMS}
RELATED: Choices = {
    **NEXT_ITEM,
    "long_text_rarity": (1.5, 2.0, 2.5),
    "fan_boost": (0.5, 0.75, 1.0, 1.5),
    "word_budget": (12, 24, 48, 96),
    "max_words": (128, 256, 512),
    "date_boost": (0.0, 1.0, 2.0, 4.0),
    "date_scale": (30.0, 120.0, 365.0),
}
# A smaller gain than this is more likely chance than a better constant.
_WORTHWHILE = 1.005


def tune(start: Scoring, choices: Choices, quality: Callable[[Scoring], float]) -> Scoring:
    best, to_beat = start, quality(start)
    for name, values in choices.items():
        changes: list[dict[str, Any]] = [{name: v} for v in values if v != getattr(best, name)]
        tried = {each: quality(each) for each in (replace(best, **change) for change in changes)}
        winner = max(tried, key=tried.__getitem__)
        if tried[winner] > to_beat * _WORTHWHILE:
            best, to_beat = winner, tried[winner]
    return best

"""Entries of a list, and the attributes that they give to the model instances a reader gets."""

import copy
from enum import StrEnum
from typing import Any

from django_jaccard_rec.db.keys import Key


class Source(StrEnum):
    """Why an item is in a list: its `rec_source`."""

    SIMILAR = "similar"
    INDIRECT = "indirect"
    RECOMMENDED = "recommended"
    LIKE_FAVOURITES = "like_favourites"
    PINNED = "pinned"
    POPULAR = "popular"


# Keys, best first, each with its source and score. A score of 0 means that it has none.
type Ranking = dict[Key, tuple[Source, float]]


def with_score(item: Any, source: Source, score: float) -> Any:
    if "rec_source" in item.__dict__:
        item = copy.copy(item)  # It stands in another list, with another score.
    item.rec_source = source.value
    item.rec_score = score
    item.rec_distance = 1 - score if source is Source.SIMILAR else None
    return item

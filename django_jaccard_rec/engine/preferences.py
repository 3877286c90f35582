"""What orders a related list besides shared terms: dates, groups, and the rule for ties."""

from typing import NamedTuple

import numpy as np

from django_jaccard_rec.engine.jit import step
from django_jaccard_rec.engine.ranking import NOBODY, beats, offer
from django_jaccard_rec.engine.sets import Array
from django_jaccard_rec.scoring import Scoring

_NO_ROWS = np.empty(0, np.int32)


class Preferences(NamedTuple):
    """An empty array stands for "not used".

    While a list is being filled it holds ranks in place of rows. Of equal scores, the lower
    rank wins.
    """

    nearest: bool = False  # Ranks rise with the distance from the owner, or else with the row.
    positions: Array = _NO_ROWS  # By row: its place in the order of dates.
    by_position: Array = _NO_ROWS
    dates: Array = np.empty(0)  # By row, in units of `date_scale`.
    date_boost: float = 0.0
    groups: Array = _NO_ROWS  # By row. A list takes one row of each group, and none of its own.

    @classmethod
    def of(cls, scoring: Scoring, dates: Array | None, groups: Array | None) -> Preferences:
        chosen = cls(scoring.nearest_ties, groups=_NO_ROWS if groups is None else groups)
        if dates is not None and scoring.date_boost:
            boost = float(scoring.date_boost)
            chosen = chosen._replace(dates=dates / scoring.date_scale, date_boost=boost)
        if dates is not None and scoring.nearest_ties:
            by_position = dates.argsort(kind="stable").astype(np.int32)
            positions = np.empty_like(by_position)
            positions[by_position] = np.arange(len(dates))
            chosen = chosen._replace(positions=positions, by_position=by_position)
        return chosen


@step
def closeness(preferences: Preferences, owner: int, row: int) -> float:
    """What a score is multiplied by: 1 for the same moment, and less for any other."""
    if not len(preferences.dates):
        return 1.0
    apart = abs(preferences.dates[owner] - preferences.dates[row])
    bonus = preferences.date_boost / (1 + apart) if apart >= 0 else 0.0  # Unknown dates are NaN.
    return (1 + bonus) / (1 + preferences.date_boost)


@step
def position_of(preferences: Preferences, row: int) -> int:
    return np.int64(preferences.positions[row] if len(preferences.positions) else row)  # type: ignore[return-value]


@step
def origin_of(preferences: Preferences, owner: int) -> int:
    return position_of(preferences, owner) if preferences.nearest else 0


@step
def rank_of(preferences: Preferences, origin: int, row: int) -> int:
    """Of two rows equally far from the origin, the earlier ranks first."""
    offset = position_of(preferences, row) - origin
    return max(2 * offset + 1, -2 * offset)


@step
def _row_of(preferences: Preferences, origin: int, rank: int) -> int:
    position = origin + (rank >> 1) * (2 * (rank & 1) - 1)
    return preferences.by_position[position] if len(preferences.by_position) else position


@step
def admit(
    preferences: Preferences,
    owner: int,
    row: int,
    score: float,
    ranks: Array,
    scores: Array,
    filled: int,
) -> int:
    """Insert a row if it belongs in the list, and return how many places are filled."""
    origin, groups = origin_of(preferences, owner), preferences.groups
    rank = rank_of(preferences, origin, row)
    if len(groups) and score >= scores[len(scores) - 1]:
        if groups[row] == groups[owner]:
            return filled
        for place in range(filled):
            if groups[_row_of(preferences, origin, ranks[place])] == groups[row]:
                if not beats(score, rank, ranks, scores, place):
                    return filled
                # As if the list ended here, which pushes the other one out.
                offer(score, rank, ranks[: place + 1], scores[: place + 1], place)
                return filled
    return offer(score, rank, ranks, scores, filled)


@step
def readable(score: float, score_of_copy: float) -> float:
    """A text that stresses the owner's words more than the owner does could pass 1."""
    return min(score / score_of_copy, 1.0)


@step
def finish_list(
    preferences: Preferences, owner: int, ranks: Array, scores: Array, copy: float, least: float
) -> None:
    """Turn ranks into rows, and scores into shares of a copy's, without those under `least`."""
    origin = origin_of(preferences, owner)
    for place in range(len(ranks)):
        if ranks[place] == NOBODY:
            break
        score = readable(scores[place], copy)
        if score < least:
            ranks[place], scores[place] = NOBODY, 0.0
        else:
            ranks[place], scores[place] = _row_of(preferences, origin, ranks[place]), score

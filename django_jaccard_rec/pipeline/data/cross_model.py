"""Relating items that are not in a catalogue to those that are."""

from collections.abc import Sequence
from functools import cache
from typing import Any

import numpy as np

from django_jaccard_rec.engine.items import ItemSpace
from django_jaccard_rec.engine.ranking import NOBODY
from django_jaccard_rec.engine.sets import Array, Sets
from django_jaccard_rec.features.base import counterparts
from django_jaccard_rec.pipeline.data.activity import Activity
from django_jaccard_rec.pipeline.data.catalogue import Catalogue, weighted
from django_jaccard_rec.pipeline.data.numbering import Vocabulary


def joint_space(source: Catalogue, target: Catalogue) -> tuple[ItemSpace, Array]:
    """A space that lists only the target's items, at their own rows, and the source's rows."""
    count, scoring = len(target.items) + len(source.items), source.recommender.scoring
    declared: Sequence[object] = target.recommender.features
    features, activity = [], cache(Activity)
    for position, match in enumerate(counterparts(source.recommender, target.recommender)):
        column: Any = source.columns[position]
        if match is None:
            terms = Sets.empty(count)
        elif match.interactions(target.recommender):
            own = Sets.empty(len(source.items)), np.empty(0, np.int64)
            if source.behaviour.events:  # An unsaved object has none.
                own = activity(source).terms(position)
            terms = _actors(activity(target).terms(declared.index(match)), own)
        else:
            terms = column.below(target.columns[declared.index(match)])
        features.append(weighted(source.recommender.features[position], terms, scoring))

    dates = None
    if source.dates is not None and target.dates is not None:
        dates = np.concatenate([target.dates, source.dates])
    findable = np.arange(count) < len(target.items)
    partitions, groups = _partitions(source, target), _groups(source, target)
    space = ItemSpace(features, partitions, scoring, findable, groups=groups, dates=dates)
    return space, np.flatnonzero(~findable)


def _actors(*sides: tuple[Sets, Array]) -> Sets:
    """The people or groups of each side's items, numbered alike by their codes."""
    known = np.unique(np.concatenate([codes for _, codes in sides]))
    numbers = [known.searchsorted(codes).astype(np.int32)[sets.members] for sets, codes in sides]
    return Sets.stacked([Sets(side[0].starts, n) for side, n in zip(sides, numbers, strict=True)])


def _partitions(source: Catalogue, target: Catalogue) -> Array:
    """Items are kept apart by the columns that both sides have."""
    names = [name for name in source.partition_names if name in target.partition_names]
    known, numbers = Vocabulary(), []
    for side in (target, source):
        places = [side.partition_names.index(name) for name in names]
        labels = (tuple(label[at] for at in places) for label in side.partition_labels)
        numbers.append(known.numbers(labels)[side.partitions])
    return np.concatenate(numbers)


def _groups(source: Catalogue, target: Catalogue) -> Array:
    """Only an object of the target's own model can be the same thing as one of its items."""
    own = source.groups
    if source.recommender is not target.recommender:
        own = np.where(own == NOBODY, NOBODY, own + len(target.group_labels))
    return np.concatenate([target.groups, own])

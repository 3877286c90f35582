"""Relating items that are not in a catalogue to those that are."""

from collections.abc import Sequence

import numpy as np

from django_jaccard_rec.engine.items import FeatureSets, ItemSpace
from django_jaccard_rec.engine.sets import Array, Sets
from django_jaccard_rec.features.base import counterparts
from django_jaccard_rec.pipeline.data.catalogue import Catalogue
from django_jaccard_rec.pipeline.data.columns import Column
from django_jaccard_rec.pipeline.data.numbering import Vocabulary


def joint_space(source: Catalogue, target: Catalogue) -> tuple[ItemSpace, Array]:
    """A space that lists only the target's items, at their own rows, and the source's rows."""
    count = len(target.items) + len(source.items)
    declared: Sequence[object] = target.recommender.features
    features = []
    for own, column, match in zip(
        source.feature_sets(),
        source.columns,
        counterparts(source.recommender, target.recommender),
        strict=True,
    ):
        if match is None:
            sets = Sets.empty(count)
        else:
            sets = _stacked(target.columns[declared.index(match)], column)
        features.append(FeatureSets(own.kind, own.weight, sets))

    partitions = np.zeros(count, np.int32)
    if source.recommender.partition_by and target.recommender.partition_by:
        labels = Vocabulary(target.partition_labels).numbers(source.partition_labels)
        partitions = np.concatenate([target.partitions, labels[source.partitions]])
    findable = np.arange(count) < len(target.items)
    space = ItemSpace(features, partitions, source.recommender.scoring, findable)
    return space, np.flatnonzero(~findable)


def _stacked(upper: Column, lower: Column) -> Sets:
    renumbered = Vocabulary(upper.vocabulary).numbers(lower.vocabulary)
    return Sets.from_pairs(
        np.concatenate([upper.sets.rows(), lower.sets.rows() + upper.sets.row_count]),
        np.concatenate([upper.sets.members, renumbered[lower.sets.members]]),
        upper.sets.row_count + lower.sets.row_count,
    )

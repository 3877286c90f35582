"""Scoring an object that is not in the database."""

from collections.abc import Iterable, Sequence

import numpy as np
from django.db.models import Model

from django_jaccard_rec.db.keys import Key
from django_jaccard_rec.engine.ranking import NOBODY
from django_jaccard_rec.features.fields import follow
from django_jaccard_rec.limits import MAX_STORED
from django_jaccard_rec.pipeline.data.catalogue import Catalogue
from django_jaccard_rec.pipeline.data.cross_model import joint_space
from django_jaccard_rec.pipeline.data.membership import days
from django_jaccard_rec.pipeline.data.numbering import KeyRows
from django_jaccard_rec.recommenders import Recommender
from django_jaccard_rec.tags.vocabulary import name_of
from django_jaccard_rec.text.tag_names import clean_names


def nearest(recommender: Recommender, obj: Model, tags: Iterable[str]) -> list[tuple[Key, float]]:
    """The list that `obj` would get, with `tags`, if it were saved. Reads every item."""
    if isinstance(tags, str):
        raise TypeError(
            f"tags= takes a list, not the string {tags!r}. "
            "Write tags=[name], or tags=parse_tags(text) for several."
        )
    names = clean_names(map(name_of, tags))
    catalogue = Catalogue.read(recommender)
    space, rows = joint_space(_catalogue_of(obj, list(names), catalogue), catalogue)
    (lists,) = space.related(rows, MAX_STORED, 1, lambda lists: lists, with_shares=False)
    entries = zip(lists.rows[0].tolist(), lists.scores[0].tolist(), strict=True)
    return [
        (catalogue.items.keys[row], score)
        for row, score in entries
        if row != NOBODY and catalogue.items.keys[row] != obj.pk
    ]


def _catalogue_of(obj: Model, tags: Sequence[str], saved: Catalogue) -> Catalogue:
    recommender = saved.recommender
    own = Catalogue(recommender)
    own.items = KeyRows([0])
    # Partitions that a QuerySet implies come last, and only the database could tell them.
    own.partition_names = saved.partition_names[: len(recommender.partition_by)]
    partition = tuple(repr(follow(obj, path)) for path in recommender.partition_by)
    own.partitions = own.partition_labels.numbers([partition])
    group = follow(obj, recommender.same_as) if recommender.same_as else None
    own.groups = np.array([saved.group_labels.get(str(group), 0) - 1], np.int32)
    if group in (None, ""):
        # An edited item is still the same thing as its variants.
        keys = saved.items.keys
        own.groups[0] = saved.groups[keys.index(obj.pk)] if obj.pk in keys else NOBODY
    if recommender.date_field:
        own.dates = np.array([days(follow(obj, recommender.date_field))], float)
    for column in own.columns:
        column.read_unsaved(recommender, obj, tags)
        column.finish(1)
    return own

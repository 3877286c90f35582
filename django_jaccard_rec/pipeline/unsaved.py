"""Scoring an object that is not in the database."""

from collections.abc import Iterable, Iterator
from typing import Any

from django.db.models import Choices, F, Model, Value
from django.db.models.constants import LOOKUP_SEP

from django_jaccard_rec.db.keys import Key, KeyIn
from django_jaccard_rec.engine.ranking import NOBODY
from django_jaccard_rec.features import FieldFeature, Tags, Terms
from django_jaccard_rec.limits import MAX_STORED
from django_jaccard_rec.models import Tag
from django_jaccard_rec.pipeline.data.catalogue import Catalogue
from django_jaccard_rec.pipeline.data.cross_model import joint_space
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
    own = Catalogue(recommender)
    own.items = KeyRows([0])
    partition = tuple(_follow(obj, path) for path in recommender.partition_by)
    own.partitions = own.partition_labels.numbers([repr(partition) if partition else ""])
    for column in own.columns:
        terms: Terms = {}
        if isinstance(column.feature, FieldFeature):
            terms = column.feature.terms(recommender, _values(obj, column.feature))
        elif isinstance(column.feature, Tags):
            ids = dict(Tag.objects.filter(KeyIn("folded", names)).values_list("folded", "pk"))
            terms = {0: [ids.get(name, name) for name in names]}
        column.add(terms, own.items)
        column.finish(1)

    catalogue = Catalogue.read(recommender)
    space, rows = joint_space(own, catalogue)
    (lists,) = space.related(rows, MAX_STORED, 1, lambda lists: lists, with_shares=False)
    entries = zip(lists.rows[0].tolist(), lists.scores[0].tolist(), strict=True)
    return [
        (catalogue.items.keys[row], score)
        for row, score in entries
        if row != NOBODY and catalogue.items.keys[row] != obj.pk
    ]


def _values(obj: Model, feature: FieldFeature) -> Iterator[tuple[Key, int, Any]]:
    for position, lookup in enumerate(feature.lookups):
        if (value := _follow(obj, lookup)) is not None:
            yield 0, position, value


def _follow(obj: Model, path: str) -> Any:
    """What `values_list(path)` would give. An unsaved object has nothing in to-many relations."""
    name, _, rest = path.partition(LOOKUP_SEP)
    field: Any = obj._meta.pk if name == "pk" else obj._meta.get_field(name)
    if not field.concrete or field.many_to_many:
        return None
    value = getattr(obj, field.attname)
    if value is None:
        return None
    if rest and field.is_relation:
        return _follow(getattr(obj, field.name), rest)
    value = field.to_python(value.value if isinstance(value, Choices) else value)
    if not rest:
        return value
    # Only the database can apply a transform. Any row will do, and with none nothing is listed.
    rows = obj._meta.base_manager.alias(rec_given=Value(value, output_field=field))
    return rows.values_list(F(f"rec_given{LOOKUP_SEP}{rest}"), flat=True).first()

"""Which partition a call is about, when it starts from no item."""

import operator
from collections.abc import Sequence
from dataclasses import dataclass
from functools import reduce
from typing import Any

from django.db.models import Case, Model, Q, QuerySet, When
from django.http import HttpRequest

from django_jaccard_rec.db.by_key import values_by_key
from django_jaccard_rec.db.internals import fixed_fields
from django_jaccard_rec.db.keys import key_of, root_model
from django_jaccard_rec.db.paths import fields_along
from django_jaccard_rec.db.query_shapes import has_filters
from django_jaccard_rec.reading.reader import Draft, Reader, agree
from django_jaccard_rec.recommenders.arguments import is_saved, model_of
from django_jaccard_rec.recommenders.partitions import Partition, implied_partitions
from django_jaccard_rec.registry import recommenders_of


@dataclass(frozen=True)
class CurrentPage:
    """What a template or a view knows: a request, and what may be the page's own object."""

    request: HttpRequest | None
    objects: Sequence[Any] = ()


type Within = Model | CurrentPage | None


def keep_within(reader: Reader, draft: Draft, within: Within) -> None:
    """Narrow a draft to the partition that `within` names."""
    if within is None or not reader.partition_columns:
        return
    if isinstance(within, CurrentPage):
        partition = _of_page(reader, within)
    elif not (partition := _of_object(reader, within)):
        raise ValueError(
            f"within={within!r} is in no partition of {reader.recommender.label}. Pass a saved "
            "item, or an object that partition_by leads to."
        )
    agreeing = [each | partition for each in draft.partitions if agree(each, partition)]
    draft.partitions = agreeing or [partition]


def in_partitions(reader: Reader, partitions: Sequence[Partition]) -> QuerySet[Any]:
    """The reader's items that are in any of the partitions."""
    if not (reader.partition_columns and all(partitions)):
        return reader.items
    conditions = [_matching(reader, partition) for partition in partitions]
    return _aliased(reader).filter(reduce(operator.or_, conditions, Q(pk__in=[])))


def known_partitions(reader: Reader, partitions: list[Partition]) -> list[Partition]:
    """The partitions that popular items may come from: none, if the call leaves that open."""
    if all(reader.partition_columns.keys() <= each.keys() for each in partitions):
        return partitions
    if implied := implied_partitions(reader.public):
        partitions = [implied.of_request(None) | each for each in partitions]
    open_ = reader.partition_columns.keys() - _fixed(reader, reader.shown, reader.items)
    if all(open_ <= each.keys() for each in partitions):
        return partitions
    is_filtered = reader.queryset is not None and has_filters(reader.queryset.all())
    return _the_only_one(reader, partitions) if is_filtered or all(partitions) else []


def _the_only_one(reader: Reader, partitions: list[Partition]) -> list[Partition]:
    items = in_partitions(reader, partitions).order_by().prefetch_related(None)
    for row in items.values_list(*reader.partition_columns.values())[:1]:
        first = dict(zip(reader.partition_columns, row, strict=True))
        # Not exclude(), which would pass over items whose value is NULL.
        is_other = Case(When(_matching(reader, first), then=False), default=True)
        return [] if _aliased(reader, items).filter(is_other).exists() else [first]
    return []


def _of_page(reader: Reader, page: CurrentPage) -> Partition:
    implied = implied_partitions(reader.public)
    found = (_of_object(reader, obj) for obj in page.objects if isinstance(obj, Model))
    partition = next(filter(None, found), {})
    if implied and not implied.columns.keys() <= partition.keys():
        partition |= implied.of_request(page.request)
    # What `queryset=` asks for outright goes before what the page suggests.
    asked = _fixed(reader, reader.items) if reader.queryset is not None else set()
    return {name: value for name, value in partition.items() if name not in asked}


def _of_object(reader: Reader, obj: Model) -> Partition:
    """As much of a partition as an item, an object of a model like it, or a tenant tells."""
    model, recommender = model_of(obj), reader.recommender
    if not is_saved(obj):
        return {}
    columns, partition = {}, {}
    is_alike = any([*r.partition_by] == [*recommender.partition_by] for r in recommenders_of(model))
    for name, column in reader.partition_columns.items():
        path = _path(reader, column)
        holder = path[0].model if path else root_model(recommender.model)
        if path and path[-1].related_model and isinstance(obj, path[-1].related_model):
            partition[name] = getattr(obj, path[-1].target_field.attname)
        elif (is_alike and name.isdigit()) or issubclass(model, holder):
            columns[name] = column
    if columns:
        rows = values_by_key(model._base_manager.all(), [key_of(obj)], list(columns.values()))
        partition.update(pair for row in rows.values() for pair in zip(columns, row, strict=True))
    return partition


def _fixed(reader: Reader, *querysets: QuerySet[Any]) -> set[str]:
    """The columns that filters are seen to hold to one value, which saves asking the database."""
    fields = {field for items in querysets for field in fixed_fields(items)}
    paths = {name: _path(reader, column) for name, column in reader.partition_columns.items()}
    return {name for name, path in paths.items() if len(path) == 1 and path[0] in fields}


def _path(reader: Reader, column: Any) -> list[Any]:
    return fields_along(reader.recommender.model, getattr(column, "name", ""))


def _aliased(reader: Reader, items: QuerySet[Any] | None = None) -> QuerySet[Any]:
    columns = {f"_rec_{name}": column for name, column in reader.partition_columns.items()}
    aliased: QuerySet[Any] = (reader.items if items is None else items).alias(**columns)
    return aliased


def _matching(reader: Reader, partition: Partition) -> Q:
    return Q(*[(f"_rec_{name}", value) for name, value in partition.items()])

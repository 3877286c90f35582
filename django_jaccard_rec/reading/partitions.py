"""Keeping items to their partition, even if one has moved since the last run."""

import operator
from collections.abc import Iterable, Sequence
from functools import cache, reduce
from typing import TYPE_CHECKING, Any

from django.db.models import F, Model, Q, QuerySet, Subquery

from django_jaccard_rec.db.keys import key_of

if TYPE_CHECKING:
    from django_jaccard_rec.recommenders import Recommender

Partition = tuple[Any, ...]


def within(recommender: "Recommender", partitions: Iterable[Partition]) -> Q:
    """Matches the items in any of the partitions; given none, every item."""
    names = recommender.partition_by
    conditions = [Q(**dict(zip(names, partition, strict=True))) for partition in partitions]
    return reduce(operator.or_, conditions, Q())


class PartitionCheck:
    """Compares the partitions of entries with those of their owners, at no extra query.

    Only the model's own columns are compared: a path through a relation would need a join.
    """

    def __init__(self, recommender: "Recommender", owners: Sequence[Model]) -> None:
        self.model = recommender.model
        self.fields = _own_fields(self.model, tuple(recommender.partition_by))
        self.deferred = {
            (key_of(owner), field): f"_rec_{position}_{field.attname}"
            for position, owner in enumerate(owners)
            for field in self.fields
            if field.attname not in owner.__dict__
        }

    def annotate(self, items: QuerySet[Any]) -> QuerySet[Any]:
        """Make each entry carry its partition, and those that the owners were loaded without."""
        owners = self.model._base_manager.order_by()
        annotated: QuerySet[Any] = items.annotate(
            **{f"_rec_{field.attname}": F(field.attname) for field in self.fields},
            **{
                alias: Subquery(owners.filter(pk=key).values(field.attname))
                for (key, field), alias in self.deferred.items()
            },
        )
        return annotated

    def matches(self, owner: Model, item: Model) -> bool:
        return all(
            getattr(item, f"_rec_{field.attname}") == self._value(owner, item, field)
            for field in self.fields
        )

    def _value(self, owner: Model, item: Model, field: Any) -> Any:
        if field.attname in owner.__dict__:
            return field.to_python(getattr(owner, field.attname))
        return getattr(item, self.deferred[key_of(owner), field])


@cache
def _own_fields(model: type[Model], names: tuple[str, ...]) -> list[Any]:
    return [f for f in model._meta.concrete_fields if f.name in names or f.attname in names]

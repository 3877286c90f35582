"""What keeps items apart (partitions), and what makes several of them one thing (`same_as`)."""

from collections.abc import Mapping
from typing import TYPE_CHECKING, Any

from django.db.models import F, Model, QuerySet, Value
from django.db.models.functions import Coalesce
from django.http import HttpRequest

from django_jaccard_rec.db.keys import root_model
from django_jaccard_rec.db.paths import fields_along

if TYPE_CHECKING:
    from django_jaccard_rec.recommenders import Recommender

type Partition = dict[str, Any]  # Values, by the names that `partition_columns` gives.

_ALIAS = "rec_implied_partitions"


class ImpliedPartitions(Value):
    """Partitions that a QuerySet brings with it, such as the sites of Wagtail pages.

    It rides on the QuerySet as an unused alias, and so survives further filters.
    """

    def __init__(self, columns: Mapping[str, Any]) -> None:
        super().__init__(0)
        self.columns = columns

    def of_request(self, request: HttpRequest | None) -> Partition:
        """The partition that a reader is in when no object tells. Empty if it is unknown."""
        return {}

    def attach(self, items: QuerySet[Any]) -> QuerySet[Any]:
        attached: QuerySet[Any] = items.alias(**{_ALIAS: self})
        return attached


def implied_partitions(items: QuerySet[Any]) -> ImpliedPartitions | None:
    implied = items.query.annotations.get(_ALIAS)
    return implied if isinstance(implied, ImpliedPartitions) else None


def partition_columns(recommender: "Recommender", public: QuerySet[Any]) -> dict[str, Any]:
    """The expressions that make an item's partition. Two models match those of the same name."""
    declared = {str(place): F(path) for place, path in enumerate(recommender.partition_by)}
    implied = implied_partitions(public)
    return {**declared, **implied.columns} if implied else declared


def group_column(recommender: "Recommender") -> Any:
    """The expression that is equal for items that are one thing. NULL or "" equals nothing."""
    if not recommender.same_as:
        return None
    field = fields_along(recommender.model, recommender.same_as)[-1]
    parent: type[Model] | None = field.related_model
    if parent and root_model(parent) is root_model(recommender.model):
        # A parent has no parent, and is still the same thing as its variants.
        own = field.target_field
        return Coalesce(recommender.same_as, own.name, output_field=own)
    return F(recommender.same_as)

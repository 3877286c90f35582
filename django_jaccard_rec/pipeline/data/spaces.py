"""A catalogue's items and users, indexed for the engine."""

from typing import Any

from django_jaccard_rec.engine.items import ItemSpace
from django_jaccard_rec.engine.sets import Array
from django_jaccard_rec.engine.users import UserSpace
from django_jaccard_rec.engine.voting import RelatedTable
from django_jaccard_rec.pipeline.data.behaviour import UserFavourites
from django_jaccard_rec.pipeline.data.catalogue import Catalogue


class Spaces:
    """`estimates` are those of the last full run, or `None` to make them afresh."""

    def __init__(
        self, catalogue: Catalogue, threads: int, estimates: dict[str, Any] | None = None
    ) -> None:
        scoring, partitions = catalogue.recommender.scoring, catalogue.partitions
        self._catalogue = catalogue
        self.estimates = estimates or {}
        self.people = UserFavourites(
            catalogue.behaviour, catalogue.items, catalogue.partition_codes()
        )
        self.items = ItemSpace(catalogue.feature_sets(), partitions, scoring)
        self.users = UserSpace(self.people.favourites, self.people.dismissals, partitions, scoring)

    def table_for(self, users: Array) -> RelatedTable:
        """Room for the related lists that these users' recommendations draw on."""
        items, length = len(self._catalogue.items), self._catalogue.recommender.stored
        return RelatedTable.for_items(self.users.items_needed(users), items, length)

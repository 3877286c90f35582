"""Who did something with which item, and when: one interface for every source."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, ClassVar

from django.contrib.auth import get_user_model
from django.db.models import (
    BooleanField,
    DateTimeField,
    ExpressionWrapper,
    F,
    Model,
    Q,
    QuerySet,
    Value,
)

from django_jaccard_rec.db.paths import fields_along
from django_jaccard_rec.models import Dismissal, Favourite, Visit


@dataclass(frozen=True)
class Interactions(ABC):
    model: type[Model]  # Of the items.

    is_writable: ClassVar[bool] = False  # By this app's shortcuts and buttons.

    @abstractmethod
    def querysets(self) -> list[QuerySet[Any]]:
        """Rows with `actor_key`, `item_key`, `time` (or NULL) and a `sequence` that rises with it.

        A pair may repeat, within one of them or between them.
        """

    @property
    def actor_model(self) -> type[Model] | None:
        """What `actor_key` is the key of. `None` for a bare value, such as a visit."""
        return get_user_model()

    @property
    def has_times(self) -> bool:
        return True

    def _links(self, link: Any, actor: str) -> list[QuerySet[Any]]:
        columns = {"item_key": "item_key", "actor_key": actor, "time": "created", "sequence": "pk"}
        rows = link.objects.of_model(self.model)
        return [rows.annotate(**{name: F(column) for name, column in columns.items()})]


class OwnFavourites(Interactions):
    is_writable = True

    def querysets(self) -> list[QuerySet[Any]]:
        return self._links(Favourite, "user_id")


class Dismissals(Interactions):
    is_writable = True

    def querysets(self) -> list[QuerySet[Any]]:
        return self._links(Dismissal, "user_id")


class RecordedVisits(Interactions):
    actor_model = None

    def querysets(self) -> list[QuerySet[Any]]:
        return self._links(Visit, "visit")


@dataclass(frozen=True)
class SiteRelation(Interactions):
    """A site's own tables, read in place: (path, path to the time, condition) for each."""

    routes: Sequence[tuple[str, str | None, Q | None]]

    @property
    def actor_model(self) -> type[Model] | None:
        return fields_along(self.model, self.routes[0][0])[-1].related_model  # type: ignore[no-any-return]

    @property
    def has_times(self) -> bool:
        return all(time for _, time, _ in self.routes)

    def querysets(self) -> list[QuerySet[Any]]:
        return [self._rows(*route) for route in self.routes]

    def _rows(self, path: str, time: str | None, where: Q | None) -> QuerySet[Any]:
        actor = f"{path}__pk" if fields_along(self.model, path)[-1].is_relation else path
        # Starting from bare keys, so that a field of the model may have one of these names.
        rows: QuerySet[Any] = self.model._base_manager.order_by().values("pk")
        when = F(time) if time else Value(None, DateTimeField())
        rows = rows.annotate(item_key=F("pk"), actor_key=F(actor))
        if where is not None:
            # As an expression it judges each joined row. As a filter, ~Q() would judge the item.
            rows = rows.alias(rec_counts=ExpressionWrapper(where, BooleanField()))
            rows = rows.filter(rec_counts=True)
        # The keys of the table that names the actor rise with time.
        column: Any = rows.query.annotations["actor_key"]
        sequence = column.target.model._meta.pk.get_col(column.alias)
        return rows.annotate(time=when, sequence=sequence).filter(actor_key__isnull=False)

"""Who did something with which item, and when: one interface for every source."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any, ClassVar, NamedTuple

from django.contrib.auth import get_user_model
from django.db.models import (
    BooleanField,
    DateTimeField,
    ExpressionWrapper,
    F,
    ForeignKey,
    IntegerField,
    Model,
    Q,
    QuerySet,
    Value,
)
from django.db.models.constants import LOOKUP_SEP
from django.db.models.functions import Cast

from django_jaccard_rec.db.keys import key_kind, root_model
from django_jaccard_rec.db.paths import fields_along
from django_jaccard_rec.models import Dismissal, Favourite, Visit
from django_jaccard_rec.models.links import LinkType


class Relation(NamedTuple):
    """Rows with `actor_key`, `item_key`, `time` (or NULL) and a `sequence` that rises with it."""

    rows: QuerySet[Any]
    table: type[Model]  # What `sequence` is the key of.
    actors: type[Model] | None  # What `actor_key` is the key of. None for a bare value.
    owner: str | None = None  # The path from the item to the user whose group it is.

    @property
    def is_of_users(self) -> bool:
        return self.actors is root_model(get_user_model())

    @property
    def has_users(self) -> bool:
        return self.is_of_users or self.owner is not None

    def with_users(self) -> QuerySet[Any]:
        """The rows, with a `user_key` if it `has_users`. That is NULL for a guest's group."""
        key = F(f"{self.owner}__pk" if self.owner else "actor_key")
        return self.rows.annotate(user_key=key) if self.has_users else self.rows


def owner_field(model: type[Model]) -> str | None:
    """The name of a group's foreign key to its user, if it has exactly one."""
    user = root_model(get_user_model())
    keys = (each for each in model._meta.concrete_fields if isinstance(each, ForeignKey))
    names = [each.name for each in keys if root_model(each.related_model) is user]
    return names[0] if len(names) == 1 and root_model(model) is not user else None


def inactive_rows() -> QuerySet[Any] | None:
    """The inactive users, or `None` if `is_active` is no column and so cannot be asked for."""
    users = get_user_model()._base_manager
    is_column = any(each.name == "is_active" for each in users.model._meta.concrete_fields)
    return users.exclude(is_active=True).order_by() if is_column else None


@dataclass(frozen=True)
class Interactions(ABC):
    model: type[Model]  # Of the items.
    verb: Any = field(default=None, compare=False, kw_only=True)  # The site's own, for reasons.

    is_writable: ClassVar[bool] = False  # By this app's shortcuts and buttons.

    @abstractmethod
    def relations(self, *, by_item: bool = True) -> list[Relation]:
        """A pair may repeat, within one or between them.

        Pass `by_item=False` to read every row, or to look rows up by their actor alone.
        """

    def querysets(self) -> list[QuerySet[Any]]:
        return [relation.rows for relation in self.relations()]

    @property
    def has_times(self) -> bool:
        return True


class _Links(Interactions):
    link: ClassVar[Any]

    def relations(self, *, by_item: bool = True) -> list[Relation]:
        if by_item:
            rows = self.link.objects.of_model(self.model)
        else:
            # Or the database may walk the whole index of items, which starts with this column.
            unindexed = ExpressionWrapper(F("content_type") + 0, IntegerField())
            rows = self.link.objects.alias(item_key=F(key_kind(self.model).column), kind=unindexed)
            rows = rows.filter(~Q(item_key=None), kind=LinkType(self.model))
        is_anonymous = self.link is Visit
        actor = F("visit" if is_anonymous else "user_id")
        rows = rows.annotate(
            item_key=F("item_key"), actor_key=actor, time=F("created"), sequence=F("pk")
        )
        return [Relation(rows, self.link, None if is_anonymous else root_model(get_user_model()))]


class OwnFavourites(_Links):
    link, is_writable = Favourite, True


class Dismissals(_Links):
    link, is_writable = Dismissal, True


class RecordedVisits(_Links):
    link = Visit


@dataclass(frozen=True)
class SiteRelation(Interactions):
    """A site's own tables, read in place: (path, path to the time, condition) for each."""

    # Not hashed, since a condition may hold any value.
    routes: Sequence[tuple[str, str | None, Q | None]] = field(hash=False)

    @property
    def has_times(self) -> bool:
        return all(time for _, time, _ in self.routes)

    def relations(self, *, by_item: bool = True) -> list[Relation]:
        return [self._relation(*route) for route in self.routes]

    def _relation(self, path: str, time: str | None, where: Q | None) -> Relation:
        fields = fields_along(self.model, path)
        actors = fields[-1].related_model
        # Starting from bare keys, so that a field of the model may have one of these names.
        rows: QuerySet[Any] = self.model._base_manager.order_by().values("pk")
        rows = rows.annotate(item_key=F("pk"), actor_key=F(f"{path}__pk" if actors else path))
        if where:
            # As an expression it judges each joined row. As a filter, ~Q() would judge the item.
            rows = rows.alias(rec_counts=ExpressionWrapper(where, BooleanField()))
            rows = rows.filter(rec_counts=True)
        # One row of the last table that multiplies them, such as an order's line, is one event.
        many = [at + 1 for at, each in enumerate(fields) if each.one_to_many or each.many_to_many]
        names = path.split(LOOKUP_SEP)[: max(many, default=0)]
        rows = rows.alias(rec_event=F(LOOKUP_SEP.join([*names, "pk"])))
        column: Any = rows.query.annotations["rec_event"]
        table = column.target.model
        rows = rows.annotate(
            time=F(time) if time else Cast(Value(None), DateTimeField()),
            sequence=table._meta.pk.get_col(column.alias),
        )
        rows, actors = rows.filter(actor_key__isnull=False), actors and root_model(actors)
        owner = actors and owner_field(actors)
        return Relation(rows, table, actors, f"{path}__{owner}" if owner else None)

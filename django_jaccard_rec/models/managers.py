"""What `post.tags` and `post.favourites` share: rows of one object, which can be prefetched."""

from collections.abc import Sequence
from operator import attrgetter
from typing import Any, ClassVar, NoReturn

from django.db import models

from django_jaccard_rec.db.keys import Key, KeyIn, key_kind, key_of
from django_jaccard_rec.db.routing import is_at_home
from django_jaccard_rec.models.links import Favourite, LinkType


class ItemManager(models.Manager[Any]):
    rows: ClassVar[type[models.Model]]
    relation: ClassVar[str]
    path_to_link: ClassVar[str]
    ordering: ClassVar[tuple[str, ...]]
    how_to_add: ClassVar[str]

    def __init__(self, instance: models.Model) -> None:
        super().__init__()
        self.model = self.rows
        self.instance = instance

    def get_queryset(self) -> models.QuerySet[Any]:
        if self.relation in self._prefetched:
            return self._prefetched[self.relation]
        return self._apply_rel_filters(super().get_queryset())

    def get_prefetch_querysets(
        self, instances: Sequence[models.Model], querysets: Sequence[Any] | None = None
    ) -> tuple[Any, ...]:
        rows = self._of_model(querysets[0] if querysets else super().get_queryset())
        rows = rows.annotate(prefetched_for=models.F("item_key"))
        rows = rows.filter(KeyIn("item_key", set(map(_own_key, instances)) - {None}))
        return rows, attrgetter("prefetched_for"), _own_key, False, self.relation, False

    def _apply_rel_filters(self, queryset: models.QuerySet[Any]) -> models.QuerySet[Any]:
        if self.instance.pk is None or not is_at_home(self.instance):
            return queryset.none()
        return self._of_model(queryset).filter(item_key=key_of(self.instance))

    def _of_model(self, rows: models.QuerySet[Any]) -> models.QuerySet[Any]:
        model = self.instance._meta.model
        rows = rows.filter(**{f"{self.path_to_link}content_type": LinkType(model)})
        rows = rows.alias(item_key=models.F(self.path_to_link + key_kind(model).column))
        return rows if rows.ordered else rows.order_by(*self.ordering)

    @property
    def _prefetched(self) -> dict[str, models.QuerySet[Any]]:
        return getattr(self.instance, "_prefetched_objects_cache", {})

    def _refuse(self, *args: Any, **kwargs: Any) -> NoReturn:
        raise TypeError(f"This would not link the row to the object. Use {self.how_to_add}.")

    _refuse.alters_data = True  # type: ignore[attr-defined]
    create = get_or_create = update_or_create = bulk_create = _refuse
    acreate = aget_or_create = aupdate_or_create = abulk_create = _refuse


def _own_key(instance: models.Model) -> Key | None:
    return key_of(instance) if is_at_home(instance) else None


class FavouriteManager(ItemManager):
    rows = Favourite
    relation = "favourites"
    path_to_link = ""
    ordering = ("-created", "-pk")
    how_to_add = "favourite(user, obj)"

"""The mixin's `tags` and `favourites`: relations that need no column on the site's model."""

import sys
from typing import Any, ClassVar, NoReturn

from asgiref.sync import sync_to_async
from django.contrib.contenttypes.fields import GenericRelation
from django.db import models
from django.db.models.lookups import Exact
from django.db.models.query_utils import PathInfo
from django.db.models.sql.where import WhereNode
from django.utils.translation import gettext_lazy as _

from django_jaccard_rec.db.joins import SameKey
from django_jaccard_rec.db.keys import key_kind
from django_jaccard_rec.models.links import Favourite, LinkType, TaggedItem
from django_jaccard_rec.models.managers import FavouriteManager
from django_jaccard_rec.models.tags import Tag

# Lazy, since these import the models.
lazy from django_jaccard_rec.forms import TagField, save_tags
lazy from django_jaccard_rec.tags import most_common, tags_of


class FavouritesDescriptor:
    def __init__(self, field: LinkRelation) -> None:
        self.field = field

    def __get__(self, instance: models.Model | None, owner: Any = None) -> Any:
        return self if instance is None else FavouriteManager(instance)

    def __set__(self, instance: models.Model, value: Any) -> NoReturn:
        raise TypeError("Favourites cannot be assigned. Use favourite(user, obj).")


class TagsDescriptor:
    """A `TagManager` on an object, and the model's tag counts on its class."""

    def __init__(self, field: LinkRelation) -> None:
        self.field = field

    def __get__(self, instance: models.Model | None, owner: Any = None) -> Any:
        return self if instance is None else tags_of(instance)

    def __set__(self, instance: models.Model, value: Any) -> NoReturn:
        raise TypeError("Tags cannot be assigned. Save the object, then call tags.set([...]).")

    def most_common(self, **options: Any) -> list[Tag]:
        return most_common(self.field.model, **options)

    async def amost_common(self, **options: Any) -> list[Tag]:
        return await sync_to_async(self.most_common)(**options)


class LinkRelation(GenericRelation):
    """Joins a link table on the typed key. Other apps know to skip a `GenericRelation`."""

    link: ClassVar[type[models.Model]]
    accessor: ClassVar[type[FavouritesDescriptor | TagsDescriptor]]

    def contribute_to_class(self, cls: type[models.Model], name: str, **kwargs: Any) -> None:  # type: ignore[override]
        super().contribute_to_class(cls, name, **kwargs)
        setattr(cls, name, self.accessor(self))

    @property
    def bulk_related_objects(self) -> NoReturn:
        # Django cascades through any field with this attribute. `cleanup` does it in batches.
        raise AttributeError("bulk_related_objects")

    def resolve_related_fields(self) -> list[tuple[Any, Any]]:
        return [(self.link._meta.get_field(key_kind(self.model).column), self.model._meta.pk)]

    def get_path_info(self, filtered_relation: Any = None) -> list[PathInfo]:
        link = self.link._meta
        step = PathInfo(
            from_opts=self.model._meta,
            to_opts=link,
            target_fields=(link.pk,),
            join_field=self.remote_field,  # type: ignore[arg-type]
            m2m=True,
            direct=False,
            filtered_relation=filtered_relation,
        )
        return [step]

    def get_joining_fields(self, reverse_join: bool = False) -> tuple[Any, ...]:
        # On PostgreSQL, Django would cast the link's key to the item's type and lose its index.
        return ()

    def get_extra_restriction(self, alias: str | None, remote_alias: str) -> WhereNode:
        content_type: Any = self.link._meta.get_field("content_type")
        conditions: list[Any] = [Exact(content_type.get_col(remote_alias), LinkType(self.model))]
        # No alias: the subquery of an exclude(), where Django compares the keys itself.
        if alias is not None:
            [(link_key, item_key)] = self.related_fields
            conditions.append(SameKey(link_key.get_col(remote_alias), item_key.get_col(alias)))
        return WhereNode(conditions)


class FavouritesRelation(LinkRelation):
    link = Favourite
    accessor = FavouritesDescriptor

    def __init__(self) -> None:
        super().__init__(Favourite, verbose_name=_("favourites"))  # type: ignore[arg-type]


class TagsRelation(LinkRelation):
    link = TaggedItem
    accessor = TagsDescriptor

    def __init__(self) -> None:
        super().__init__(Tag, verbose_name=_("tags"))  # type: ignore[arg-type]
        self.editable = True
        # Forms sort by this, and a mixin's field would otherwise come before the title.
        self.creation_counter = sys.maxsize

    def get_path_info(self, filtered_relation: Any = None) -> list[PathInfo]:
        # A FilteredRelation's condition may name the tag, so it belongs to the last join.
        tag: Any = TaggedItem._meta.get_field("tag")
        return [*super().get_path_info(), *tag.get_path_info(filtered_relation)]

    def formfield(self, **kwargs: Any) -> Any:
        return models.Field.formfield(self, **{"form_class": TagField, **kwargs})

    def value_from_object(self, obj: models.Model) -> Any:
        return tags_of(obj).names()

    def save_form_data(self, instance: models.Model, data: Any) -> None:
        save_tags(instance, data)

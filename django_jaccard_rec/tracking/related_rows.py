"""The other tables that a recommender's paths read, and which items a row of each belongs to."""

from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from typing import Any

from django.contrib.contenttypes.fields import GenericForeignKey, GenericRelation
from django.contrib.contenttypes.models import ContentType
from django.db.models import ManyToOneRel, Model
from django.db.models.constants import LOOKUP_SEP

from django_jaccard_rec.db.keys import Key, all_rows
from django_jaccard_rec.db.paths import fields_along, is_same_object
from django_jaccard_rec.recommenders import Recommender
from django_jaccard_rec.tracking.changes import ANY_ITEM, MOST_KEYS, share_rows
from django_jaccard_rec.tracking.edits import Fields, stored_in


@dataclass(frozen=True)
class RelatedRows:
    model: type[Model]  # Of the items, and with `name` of their recommender.
    name: str
    table: type[Model]
    # What attaches a row to the step before: a key, and a content type if that can vary.
    pointer: tuple[Any, ...] = ()
    is_first_step: bool = False
    through: type[Model] | None = None  # If they are at the end of a many-to-many relation.
    path: str | None = None  # From the item to these rows, if there is one.
    reads: Fields = field(default=frozenset(), compare=False)

    @property
    def points_at_item(self) -> bool:
        if not (self.is_first_step and self.pointer):
            return False
        return not self.pointer[0].is_relation or bool(self.pointer[0].target_field.primary_key)

    @property
    def columns(self) -> tuple[str, ...]:
        return tuple(each.attname for each in self.pointer) if self.points_at_item else ("pk",)

    def items_of(self, key: Key, type_id: int | None = None) -> set[Key]:
        """The items of a row whose `columns` have, or had, these values."""
        if not self.points_at_item:
            return {ANY_ITEM}
        if type_id is not None:
            other = ContentType.objects.get_for_id(type_id).model_class()
            if other is None or not share_rows(self.model, other):
                return set()
        return {key} - {None}

    def items_reaching(self, row: Model) -> set[Key]:
        """The items whose path leads to a row now."""
        if self.path is None:
            return {ANY_ITEM}
        items = all_rows(self.model).filter(**{f"{self.path}__pk": row.pk})
        return set(items.values_list("pk", flat=True).distinct()[: MOST_KEYS + 1])


def related_rows(recommender: Recommender) -> Iterator[RelatedRows]:
    """Those of each relation along each of its paths."""
    for lookup in recommender.lookups():
        fields = fields_along(recommender.model, lookup)
        steps = [(at, each) for at, each in enumerate(fields) if not is_same_object(each)]
        for depth, (at, step) in enumerate(steps):
            if step.related_model is None or step.related_model._meta.app_label == "jaccard_rec":
                continue
            through = _through(step) if step.many_to_many else None
            rows = RelatedRows(
                recommender.model,
                recommender.name,
                step.related_model,
                pointer=_pointer(step),
                is_first_step=depth == 0,
                through=through,
                path=LOOKUP_SEP.join(lookup.split(LOOKUP_SEP)[: at + 1]),
                reads=stored_in(steps[depth + 1][1]) if depth + 1 < len(steps) else frozenset(),
            )
            yield rows
            # Rows of a declared through model can also be saved directly.
            if through and not through._meta.auto_created:
                # With no foreign key to the item it is django-taggit's, which all models share.
                join = step.path_infos[0].join_field
                pointer = _pointer(join) or _generic_pointer(through, step.m2m_column_name())
                keys = frozenset(each for each in through._meta.concrete_fields if each.is_relation)
                yield replace(
                    rows, table=through, pointer=pointer, through=None, path=None, reads=keys
                )


def _through(relation: Any) -> Any:
    return getattr(relation, "through", None) or relation.remote_field.through


def _pointer(relation: Any) -> tuple[Any, ...]:
    if isinstance(relation, ManyToOneRel):
        return (relation.field,)
    if isinstance(relation, GenericRelation):
        return _generic_pointer(relation.related_model, relation.object_id_field_name)
    return ()


def _generic_pointer(table: type[Model], key: str) -> tuple[Any, Any]:
    meta: Any = table._meta
    pointers = [each for each in meta.private_fields if isinstance(each, GenericForeignKey)]
    content_type = next(each.ct_field for each in pointers if each.fk_field == key)
    return meta.get_field(key), meta.get_field(content_type)

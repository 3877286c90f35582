"""Has the admin's delete pages name the tag uses, favourites and pins that go with an object."""

from collections import defaultdict
from collections.abc import Callable, Mapping
from functools import wraps
from typing import Any

from django.contrib.admin import ModelAdmin
from django.contrib.admin.utils import NestedObjects
from django.contrib.auth import get_user_model
from django.contrib.contenttypes.models import ContentType
from django.db import router
from django.db.models import Model, Q, QuerySet
from django.http import HttpRequest
from django.utils.html import format_html
from django.utils.text import capfirst
from django.utils.translation import gettext_lazy as _

from django_jaccard_rec.admin.labels import MOST_LISTED, Reference, labels_of, with_remainder
from django_jaccard_rec.db.keys import (
    KeyIn,
    key_kind,
    link_type_id,
    root_model,
    type_id,
    type_ids_in,
)
from django_jaccard_rec.models import Dismissal, Favourite, Override, TaggedItem

_HEADINGS: dict[type[Model], Any] = {
    TaggedItem: _("tag uses"),
    Favourite: Favourite._meta.verbose_name_plural,
    Dismissal: Dismissal._meta.verbose_name_plural,
    Override: Override._meta.verbose_name_plural,
}


def name_links_on_delete_pages() -> None:
    """Extend every `ModelAdmin`, since a site's own need not inherit from any class of ours.

    Django finds only what a cascade deletes, and it has no signal for this page.
    """
    ModelAdmin.get_deleted_objects = _with_links(ModelAdmin.get_deleted_objects)  # type: ignore[method-assign]


def _with_links(get_deleted_objects: Callable[..., Any]) -> Callable[..., Any]:
    @wraps(get_deleted_objects)
    def extended(self: Any, objs: Any, request: HttpRequest) -> Any:
        lines, counts, *obstacles = get_deleted_objects(self, objs, request)
        # No page follows the confirmation.
        if not counts or request.POST.get("post"):
            return lines, counts, *obstacles
        linked = _linked_models()
        names = {model._meta.verbose_name_plural for model in [*linked, *_HEADINGS]}
        if self.model._meta.concrete_model not in linked and names.isdisjoint(counts):
            return lines, counts, *obstacles
        collector = NestedObjects(using=router.db_for_write(self.model), origin=objs)
        collector.collect(objs)
        doomed: Any = collector.model_objs
        # Django has listed a user's rows already, but by their numbers.
        cascaded = [row for model in _HEADINGS for row in doomed.get(model, ())]
        numbered = {f"{capfirst(row._meta.verbose_name)}: {row}" for row in cascaded}
        lines = _without(numbered, lines)
        for model, heading in _HEADINGS.items():
            rows = _rows_that_go(model, doomed, linked)
            if total := rows.count():
                counts[heading] = total
                described = _describe(self.admin_site, request, list(rows[:MOST_LISTED]))
                lines += [capfirst(heading), with_remainder(described, total)]
        return lines, counts, *obstacles

    return extended


def _without(unwanted: set[str], lines: list[Any]) -> list[Any]:
    """A list among the lines holds what is under the line before it."""
    nested = (_without(unwanted, line) if isinstance(line, list) else line for line in lines)
    return [line for line in nested if line and (isinstance(line, list) or line not in unwanted)]


def _linked_models() -> set[type[Model]]:
    columns: list[Any] = [(link, "content_type_id") for link in _HEADINGS]
    columns.append((Override, "source_type_id"))
    ids = {pk for model, column in columns for pk in type_ids_in(QuerySet(model), column)}
    return {model for pk in ids if (model := ContentType.objects.get_for_id(pk).model_class())}


def _rows_that_go(
    model: type[Model], doomed: Mapping[Any, set[Any]], linked: set[type[Model]]
) -> QuerySet[Any]:
    keys: dict[type[Model], set[Any]] = defaultdict(set)
    for each, objs in doomed.items():
        if root_model(each) in linked:
            keys[root_model(each)].update(obj.pk for obj in objs)
    condition = Q(pk__in=[])
    if cascaded := doomed.get(model):
        condition |= Q(KeyIn("pk", [row.pk for row in cascaded]))
    for root, pks in keys.items():
        kind, root_type = key_kind(root), link_type_id(root)
        condition |= Q(KeyIn(kind.column, pks), content_type=root_type)
        if model is Override:
            condition |= Q(KeyIn(kind.source_column, pks), source_type=root_type)
    rows: QuerySet[Any] = QuerySet(model).filter(condition).order_by("-pk")
    return rows.select_related("tag") if model is TaggedItem else rows


def _describe(site: Any, request: HttpRequest, rows: list[Any]) -> list[str]:
    references = [_references(row) for row in rows]
    labels = labels_of(site, request, [each for both in references for each in both.values()])
    lines: list[str] = []
    for row, both in zip(rows, references, strict=True):
        names = {role: labels[reference] for role, reference in both.items()}
        if isinstance(row, TaggedItem):
            wording, names["tag"] = _("“{tag}” on {item}"), row.tag.name
        elif not isinstance(row, Override):
            wording = _("{item}, by {owner}")
        elif row.action == Override.Action.PIN:
            wording = _("{item}, pinned for {owner}")
        else:
            wording = _("{item}, blocked for {owner}")
        lines.append(format_html(str(wording), **names))
    return lines


def _references(row: Any) -> dict[str, Reference]:
    found = {"item": (row.content_type_id, str(row.key))}
    if isinstance(row, Override) and row.source_type_id:
        found["owner"] = row.source_type_id, str(row.source_key)
    if getattr(row, "user_id", None) is not None:
        found["owner"] = type_id(get_user_model()), str(row.user_id)
    return found

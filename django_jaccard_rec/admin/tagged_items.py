"""The items that have a tag, as far as the member of staff may view them."""

from collections.abc import Iterator
from typing import Any

from django.contrib.admin import AdminSite
from django.contrib.contenttypes.models import ContentType
from django.core.paginator import Paginator
from django.db.models import Exists, Model, OuterRef
from django.http import HttpRequest

from django_jaccard_rec.admin.access import Access
from django_jaccard_rec.db.keys import type_ids_in
from django_jaccard_rec.models import Tag, TaggedItem

ITEMS_PER_PAGE = 100


def tagged_items(site: AdminSite, request: HttpRequest, tag: Tag) -> dict[str, Any]:
    """Context for one page (`?p=`) of the items of one model (`?model=`)."""
    links: Any = TaggedItem.objects.filter(tag=tag)
    groups = []
    for type_id in type_ids_in(links, "content_type_id"):
        for model in _models_in_admin(site, ContentType.objects.get_for_id(type_id).model_class()):
            access = Access(site, request, model)
            tagged = Exists(links.of_model(model).filter(item_key=OuterRef("pk")))
            pages = Paginator(access.queryset().filter(tagged).order_by("-pk"), ITEMS_PER_PAGE)
            if pages.count:
                groups.append((model._meta, access, pages))
    if not groups:
        return {}
    asked = request.GET.get("model")
    opts, access, pages = next((each for each in groups if each[0].label_lower == asked), groups[0])
    page = pages.get_page(request.GET.get("p"))
    return {
        "models": [
            (each.label_lower, each.verbose_name_plural, of.count) for each, _, of in groups
        ],
        "shown_model": opts.label_lower,
        "page": page,
        "page_numbers": list(pages.get_elided_page_range(page.number)),
        "items": [access.link(item) for item in page if access.allows(item)],
    }


def _models_in_admin(site: AdminSite, model: type[Model] | None) -> Iterator[type[Model]]:
    """The model that links are filed under or, if it has no page, its children's and proxies'."""
    if model is not None:
        others = [each for each in model._meta.apps.get_models() if issubclass(each, model)]
        registered = list(filter(site.is_registered, others))
        yield from registered if registered and model not in registered else [model]

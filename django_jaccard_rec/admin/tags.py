"""Browsing, renaming, merging and deleting tags, and suggesting them while an editor types."""

import re
from typing import Any

from django.apps import apps
from django.contrib import admin, messages
from django.contrib.admin import actions
from django.contrib.admin.helpers import ACTION_CHECKBOX_NAME
from django.core.exceptions import PermissionDenied, ValidationError
from django.db.models import Exists, F, Func, IntegerField, OuterRef, QuerySet, Subquery
from django.http import Http404, HttpRequest, HttpResponse, JsonResponse
from django.template.response import TemplateResponse
from django.urls import URLPattern, path, reverse
from django.utils.html import format_html
from django.utils.translation import gettext_lazy as _
from django.utils.translation import ngettext

from django_jaccard_rec.admin.labels import MOST_LISTED, with_remainder
from django_jaccard_rec.admin.tagged_items import tagged_items
from django_jaccard_rec.admin.waiting import WaitsForWriters
from django_jaccard_rec.db.keys import KeyIn
from django_jaccard_rec.forms import TagField
from django_jaccard_rec.models import RecommendableMixin, Tag, TaggedItem
from django_jaccard_rec.tags import merge_tags
from django_jaccard_rec.tags.suggestions import suggest

_MOST_TAGS_TO_MERGE = 100


class UseFilter(admin.SimpleListFilter):
    title = _("use")
    parameter_name = "used"

    def lookups(self, request: HttpRequest, model_admin: Any) -> list[tuple[str, Any]]:
        return [("yes", _("In use")), ("no", _("Unused"))]

    def queryset(self, request: HttpRequest, queryset: QuerySet[Any]) -> QuerySet[Any]:
        used = Exists(TaggedItem.objects.filter(tag=OuterRef("pk")))
        wanted = {"yes": used, "no": ~used}.get(self.value() or "")
        return queryset if wanted is None else queryset.filter(wanted)


@admin.register(Tag)
class TagAdmin(WaitsForWriters, admin.ModelAdmin):  # type: ignore[type-arg]
    list_display = ["name", "slug", "items"]
    list_filter = [UseFilter]
    fields = ["name", "slug", "items"]
    readonly_fields = ["slug", "items"]
    search_fields = ["name"]
    ordering = ["folded"]
    actions = ["delete_selected", "merge"]

    def get_queryset(self, request: HttpRequest) -> QuerySet[Any]:
        # A subquery counts the links of one page of tags; a join would count them all.
        links = TaggedItem.objects.filter(tag=OuterRef("pk"))
        count = Func(F("tag"), function="COUNT", output_field=IntegerField())
        tags: QuerySet[Any] = super().get_queryset(request)
        tags = tags.annotate(item_count=Subquery(links.values(count=count)))
        return tags

    @admin.display(description=_("items"), ordering="item_count")
    def items(self, tag: Any) -> str:
        count = getattr(tag, "item_count", 0)
        if not count:
            return "0"
        url = reverse(
            "admin:jaccard_rec_tag_items", args=[tag.pk], current_app=self.admin_site.name
        )
        label = ngettext("%(count)d item", "%(count)d items", count) % {"count": count}
        return format_html('<a href="{}">{}</a>', url, label)

    def items_view(self, request: HttpRequest, pk: int) -> HttpResponse:
        tag = self.get_object(request, str(pk))
        if not self.has_view_or_change_permission(request, tag):
            raise PermissionDenied
        if tag is None:
            raise Http404
        title = _("Items with the tag “%(name)s”") % {"name": tag}
        return self._page(request, "items", title, tagged_items(self.admin_site, request, tag))

    @admin.action(description=_("Delete selected tags"), permissions=["delete"])
    def delete_selected(self, request: HttpRequest, queryset: QuerySet[Any]) -> Any:
        if "confirmed" in request.POST:
            ids = re.findall(r"[0-9]{1,18}", request.POST["confirmed"])
            queryset = queryset.filter(KeyIn("pk", ids))
        return actions.delete_selected(self, request, queryset)

    def get_deleted_objects(self, objs: Any, request: HttpRequest) -> Any:
        # Django would load every link in order to list it.
        tags = list(objs)
        links = TaggedItem.objects.filter(KeyIn("tag", [tag.pk for tag in tags])).count()
        listed = with_remainder([tag.name for tag in tags[:MOST_LISTED]], len(tags))
        return listed, {_("tags"): len(tags), _("uses on items"): links}, set(), []

    def has_merge_permission(self, request: HttpRequest) -> bool:
        return self.has_change_permission(request) and self.has_delete_permission(request)

    @admin.action(description=_("Merge selected tags"), permissions=["merge"])
    def merge(self, request: HttpRequest, queryset: QuerySet[Any]) -> HttpResponse | None:
        tags = list(queryset[: _MOST_TAGS_TO_MERGE + 1])
        if not 2 <= len(tags) <= _MOST_TAGS_TO_MERGE:
            advice = _("Select from 2 to %(limit)d tags to merge.")
            self.message_user(request, advice % {"limit": _MOST_TAGS_TO_MERGE}, messages.WARNING)
            return None
        kept = next((tag for tag in tags if str(tag.pk) == request.POST.get("into")), None)
        if kept is None:
            tags.sort(key=lambda tag: -tag.item_count)
            context = {"tags": tags, "action_checkbox_name": ACTION_CHECKBOX_NAME}
            return self._page(request, "merge", _("Merge tags"), context)
        others = [tag for tag in tags if tag is not kept]
        merge_tags(others, into=kept)
        done = ngettext(
            "Merged %(count)d tag into “%(name)s”.",
            "Merged %(count)d tags into “%(name)s”.",
            len(others),
        ) % {"count": len(others), "name": kept}
        self.log_deletions(request, others)  # type: ignore[arg-type]
        self.log_change(request, kept, done)
        self.message_user(request, done, messages.SUCCESS)
        return None

    def _page(
        self, request: HttpRequest, name: str, title: Any, context: dict[str, Any]
    ) -> HttpResponse:
        context = {
            **self.admin_site.each_context(request),
            "title": title,
            "opts": self.opts,
            # The change form's breadcrumbs end with `original`.
            "original": title,
            "has_view_permission": True,
            **context,
        }
        request.current_app = self.admin_site.name
        return TemplateResponse(request, f"admin/jaccard_rec/tag/{name}.html", context)

    def get_urls(self) -> list[URLPattern]:
        guarded = self.admin_site.admin_view
        suggestions = "suggest/<str:app_label>/<str:model_name>/"
        return [
            path(suggestions, guarded(self.suggest_view), name="jaccard_rec_tag_suggest"),
            path("<int:pk>/items/", guarded(self.items_view), name="jaccard_rec_tag_items"),
            *super().get_urls(),
        ]

    def suggest_view(self, request: HttpRequest, app_label: str, model_name: str) -> HttpResponse:
        """Completions of `?text=`, for someone who may edit the tags on that model's form."""
        if not self._edits_tags(request, app_label, model_name):
            raise PermissionDenied
        try:
            suggestions = suggest(request.GET.get("text", ""))
        except ValidationError:
            # Saving the form will say what is wrong.
            suggestions = []
        return JsonResponse({"suggestions": suggestions})

    def _edits_tags(self, request: HttpRequest, app_label: str, model_name: str) -> bool:
        try:
            model = apps.get_model(app_label, model_name)
        except LookupError:
            return False
        if not self.admin_site.is_registered(model):
            return False
        page = self.admin_site.get_model_admin(model)
        if not (page.has_add_permission(request) or page.has_change_permission(request)):
            return False
        return any(map(_has_tag_field, [page, *page.get_inline_instances(request)]))


def _has_tag_field(model_admin: Any) -> bool:
    declared = model_admin.form.declared_fields.values()
    return issubclass(model_admin.model, RecommendableMixin) or any(
        isinstance(field, TagField) for field in declared
    )

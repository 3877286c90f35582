"""Browsing, renaming, merging and deleting tags, and suggesting them while an editor types."""

from typing import Any

from django.apps import apps
from django.contrib import admin, messages
from django.contrib.admin.helpers import ACTION_CHECKBOX_NAME
from django.core.exceptions import PermissionDenied, ValidationError
from django.db.models import F, Func, IntegerField, OuterRef, QuerySet, Subquery
from django.http import HttpRequest, HttpResponse, JsonResponse
from django.template.response import TemplateResponse
from django.urls import URLPattern, path
from django.utils.text import capfirst
from django.utils.translation import gettext_lazy as _
from django.utils.translation import ngettext

from django_jaccard_rec.db.keys import KeyIn
from django_jaccard_rec.forms import TagField
from django_jaccard_rec.models import RecommendableMixin, Tag, TaggedItem
from django_jaccard_rec.tags import merge_tags
from django_jaccard_rec.tags.suggestions import suggest

_MOST_TAGS_TO_MERGE = 100


@admin.register(Tag)
class TagAdmin(admin.ModelAdmin):  # type: ignore[type-arg]
    list_display = ["name", "slug", "items"]
    fields = ["name", "slug"]
    readonly_fields = ["slug"]
    search_fields = ["name"]
    ordering = ["folded"]
    actions = ["merge"]

    def get_queryset(self, request: HttpRequest) -> QuerySet[Any]:
        # A subquery counts the links of one page of tags; a join would count them all.
        links = TaggedItem.objects.filter(tag=OuterRef("pk"))
        count = Func(F("tag"), function="COUNT", output_field=IntegerField())
        tags: QuerySet[Any] = super().get_queryset(request)
        tags = tags.annotate(item_count=Subquery(links.values(count=count)))
        return tags

    @admin.display(description=_("items"), ordering="item_count")
    def items(self, tag: Any) -> int:
        return int(tag.item_count)

    def get_deleted_objects(self, objs: Any, request: HttpRequest) -> Any:
        # Django would load every link in order to list it.
        tags = list(objs)
        links = TaggedItem.objects.filter(KeyIn("tag", [tag.pk for tag in tags])).count()
        listed = [f"{capfirst(self.opts.verbose_name)}: {tag}" for tag in tags]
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
            return self._ask_which_to_keep(request, tags)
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

    def _ask_which_to_keep(self, request: HttpRequest, tags: list[Any]) -> HttpResponse:
        context = {
            **self.admin_site.each_context(request),
            "title": _("Merge tags"),
            "opts": self.opts,
            # The change form's breadcrumbs end with `original`.
            "original": _("Merge tags"),
            "has_view_permission": True,
            "tags": sorted(tags, key=lambda tag: -tag.item_count),
            "action_checkbox_name": ACTION_CHECKBOX_NAME,
        }
        request.current_app = self.admin_site.name
        return TemplateResponse(request, "admin/jaccard_rec/tag/merge.html", context)

    def get_urls(self) -> list[URLPattern]:
        view = self.admin_site.admin_view(self.suggest_view)
        route = "suggest/<str:app_label>/<str:model_name>/"
        return [path(route, view, name="jaccard_rec_tag_suggest"), *super().get_urls()]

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

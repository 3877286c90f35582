"""What a member of staff may view, as the site's own ModelAdmins decide it."""

from typing import Any

from django.contrib.admin import AdminSite, ModelAdmin
from django.contrib.admin.utils import quote
from django.db.models import Exists, Model, OuterRef, QuerySet
from django.urls import NoReverseMatch, reverse

from django_jaccard_rec.panel.access import Link, ModelAccess, label_of


class Access(ModelAccess):
    def __init__(self, site: AdminSite, request: Any, model: type[Model]) -> None:
        super().__init__(request, model)
        self.site = site
        # A proxy or a child with no page of its own is governed by its parent's.
        base = next(filter(site.is_registered, model.__mro__), None)
        self.model_admin: ModelAdmin[Any] | None = site.get_model_admin(base) if base else None

    def to(self, model: type[Model]) -> Access:
        return Access(self.site, self.request, model)

    def allows(self, obj: Model | None = None) -> bool:
        if self.model_admin:
            return self.model_admin.has_view_or_change_permission(self.request, obj)
        return super().allows(obj)

    def queryset(self) -> QuerySet[Any]:
        if self.model_admin is None:
            return super().queryset()
        if not self.allows():
            return self.model._base_manager.none()
        objs = self.model_admin.get_queryset(self.request)
        if self.model_admin.model is self.model:
            return objs
        return self.model._base_manager.filter(Exists(objs.filter(pk=OuterRef("pk"))))

    def get_owner(self, text: str) -> Any:
        return self.get(text) if self.model_admin else super().get_owner(text)

    def matching(self, rows: QuerySet[Any], text: str) -> QuerySet[Any]:
        if self.model_admin is None or not self.model_admin.get_search_fields(self.request):
            return super().matching(rows, text)
        matches, may_repeat = self.model_admin.get_search_results(self.request, rows, text)
        return matches.distinct() if may_repeat else matches

    def link(self, obj: Any) -> Link:
        key, change_url = str(obj.pk), None
        if self.model_admin:
            opts = self.model_admin.opts
            change_url = self._url(f"{opts.app_label}_{opts.model_name}_change", quote(key))
        scores_url = self._url("jaccard_rec_score_of", self.model._meta.label_lower, quote(key))
        if not (self.model_admin or self.may_open(obj)):
            scores_url = None
        return Link(key=key, label=label_of(obj), scores_url=scores_url, change_url=change_url)

    def _url(self, name: str, *args: str) -> str | None:
        try:
            return reverse(f"admin:{name}", args=args, current_app=self.site.name)
        except NoReverseMatch:
            return None  # This site leaves that page out.

"""What a member of staff may view, as the site's own ModelAdmins decide it."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

from django.contrib.admin import AdminSite, ModelAdmin
from django.contrib.admin.utils import quote
from django.contrib.auth import get_permission_codename
from django.db.models import Exists, Model, OuterRef, QuerySet
from django.urls import NoReverseMatch, reverse

from django_jaccard_rec.db.keys import Key
from django_jaccard_rec.reading.instances import load
from django_jaccard_rec.recommenders.arguments import parse_key

VIEW_LISTS = "jaccard_rec.view_storedlist"
VIEW_RUNS = "jaccard_rec.view_run"
PIN_AND_BLOCK = "jaccard_rec.change_override"


@dataclass(frozen=True, kw_only=True)
class Link:
    key: str
    label: str
    scores_url: str | None
    change_url: str | None


class Access:
    """One request's view of one model. Every object on a score page is loaded through it."""

    def __init__(self, site: AdminSite, request: Any, model: type[Model]) -> None:
        self.site, self.request, self.model = site, request, model
        # A proxy or a child with no page of its own is governed by its parent's.
        base = next(filter(site.is_registered, model.__mro__), None)
        self.model_admin: ModelAdmin[Any] | None = site.get_model_admin(base) if base else None

    def allows(self, obj: Model | None = None) -> bool:
        if self.model_admin:
            return self.model_admin.has_view_or_change_permission(self.request, obj)
        opts = self.model._meta
        return any(
            self.request.user.has_perm(f"{opts.app_label}.{get_permission_codename(action, opts)}")
            for action in ("view", "change")
        )

    def queryset(self) -> QuerySet[Any]:
        """Its objects have yet to pass `allows` one by one, as they do in `load`."""
        if not self.allows():
            return self.model._base_manager.none()
        if self.model_admin is None:
            return self.model._default_manager.all()
        objs = self.model_admin.get_queryset(self.request)
        if self.model_admin.model is self.model:
            return objs
        return self.model._base_manager.filter(Exists(objs.filter(pk=OuterRef("pk"))))

    def load(self, keys: Iterable[Key]) -> dict[Key, Any]:
        return {key: obj for key, obj in load(self.queryset(), keys).items() if self.allows(obj)}

    def get(self, text: str) -> Any:
        """The object with this key, or None, be it missing or out of bounds."""
        key = parse_key(self.model, text)
        return None if key is None else next(iter(self.load([key]).values()), None)

    def link(self, obj: Model) -> Link:
        key, change_url = str(obj.pk), None
        if self.model_admin:
            opts = self.model_admin.opts
            change_url = self._url(f"{opts.app_label}_{opts.model_name}_change", quote(key))
        return Link(
            key=key,
            label=str(obj).strip() or f"#{key}",
            scores_url=self._url("jaccard_rec_score_of", self.model._meta.label_lower, quote(key)),
            change_url=change_url,
        )

    def _url(self, name: str, *args: str) -> str | None:
        try:
            return reverse(f"admin:{name}", args=args, current_app=self.site.name)
        except NoReverseMatch:
            return None  # This site leaves that page out.

"""The panel of one item's or user's lists, under the Django admin's permissions."""

from typing import Any

from django import forms
from django.contrib.admin import ModelAdmin
from django.contrib.admin.utils import unquote
from django.core.exceptions import PermissionDenied
from django.db.models import Model
from django.http import Http404, HttpRequest, HttpResponse
from django.template.response import TemplateResponse
from django.utils.encoding import escape_uri_path
from django.utils.translation import gettext as _

from django_jaccard_rec.admin.access import Access
from django_jaccard_rec.panel.access import PIN_AND_BLOCK, VIEW_LISTS
from django_jaccard_rec.panel.view import Panel

MEDIA = forms.Media(css={"all": ["jaccard_rec/scores.css"]}, js=["jaccard_rec/scores.js"])


class AdminPanel(Panel):
    def __init__(self, model_admin: "ModelAdmin[Any]", request: Any, owner: Model, path: str):
        access = Access(model_admin.admin_site, request, owner._meta.model)
        super().__init__(access, owner, path, getattr(model_admin, "public_list_length", None))
        self.model_admin = model_admin

    def why_read_only(self) -> str:
        if self.request.user.has_perm(PIN_AND_BLOCK):
            return ""
        return _("To pin and block, you need the permission “Can change pin or block”.")

    def may_refresh(self) -> bool:
        if not self.why_read_only():
            return True
        # Whoever may edit the object can set off a refresh by saving it.
        owner_admin = Access(
            self.model_admin.admin_site, self.request, self.access.model
        ).model_admin
        return bool(owner_admin and owner_admin.has_change_permission(self.request, self.owner))

    def log(self, action: str, details: dict[str, str]) -> None:
        # The history page shows only the first half.
        logged = [{"changed": {"fields": ["pins and blocks"]}}, {action: details}]
        self.model_admin.log_change(self.request, self.owner, logged)

    def page(self) -> HttpResponse:
        link = self.access.link(self.owner)
        return admin_page(
            self.model_admin,
            self.request,
            "lists.html",
            title=_("Scores for “%(name)s”") % {"name": link.label},
            original=link.label,
            owner=link,
            score_panel=self.context(),
        )


def admin_page(
    model_admin: "ModelAdmin[Any]", request: HttpRequest, template: str, **context: Any
) -> TemplateResponse:
    """The template extends the change form, whose breadcrumbs end with `original`."""
    request.current_app = model_admin.admin_site.name
    common = {"opts": model_admin.opts, "has_view_permission": True, "media": MEDIA}
    context = {**model_admin.admin_site.each_context(request), **common, **context}
    return TemplateResponse(request, f"admin/jaccard_rec/score/{template}", context)


def lists_view(
    model_admin: "ModelAdmin[Any]", request: Any, model: type[Model], object_id: str
) -> HttpResponse:
    if not request.user.has_perm(VIEW_LISTS):
        raise PermissionDenied
    owner = Access(model_admin.admin_site, request, model).get_owner(unquote(object_id))
    if owner is None:
        raise Http404
    return AdminPanel(model_admin, request, owner, escape_uri_path(request.path)).respond()

"""A page's lists, under Wagtail's own page permissions."""

from typing import Any

from django.core.exceptions import PermissionDenied
from django.db.models import Model
from django.http import HttpResponse, HttpResponseForbidden
from django.shortcuts import get_object_or_404, render
from django.urls import reverse
from django.utils.translation import gettext as _
from wagtail.admin.admin_url_finder import AdminURLFinder
from wagtail.log_actions import log
from wagtail.models import Site

from django_jaccard_rec.panel.access import PIN_AND_BLOCK, Link, ModelAccess, label_of
from django_jaccard_rec.panel.view import Panel
from django_jaccard_rec.panel.wagtail_pages import is_page

LOG_ACTION = "jaccard_rec.override"


class WagtailAccess(ModelAccess):
    def to(self, model: type[Model]) -> WagtailAccess:
        return WagtailAccess(self.request, model)

    def link(self, obj: Any) -> Link:
        if not is_page(self.model):
            url = AdminURLFinder(self.request.user).get_edit_url(obj)
            return Link(key=str(obj.pk), label=label_of(obj), change_url=url)
        url = reverse("wagtailadmin_pages:edit", args=[obj.pk]) if self.may_open(obj) else None
        type_name = obj.page_type_display_name if obj.specific_class is not self.model else ""
        return Link(key=str(obj.pk), label=label_of(obj), change_url=url, type_name=type_name)


class PagePanel(Panel):
    def why_read_only(self) -> str:
        permissions = self.owner.permissions_for_user(self.request.user)
        if not (permissions.can_publish() or self.request.user.has_perm(PIN_AND_BLOCK)):
            return _(
                "Pins and blocks change the public site at once, so you need permission to "
                "publish this page, or the permission “Can change pin or block”."
            )
        if permissions.page_locked():
            return _("This page is locked, and so are its pins and blocks.")
        return ""

    def may_refresh(self) -> bool:
        return True

    def log(self, action: str, details: dict[str, str]) -> None:
        log(self.owner, LOG_ACTION, data={action: details})

    def page(self) -> HttpResponse:
        context = {"page": self.owner, "score_panel": {"url": self.url}}
        return render(self.request, "admin/jaccard_rec/wagtail/page.html", context)


def page_scores(request: Any, page_id: int) -> HttpResponse:
    base = Site._meta.get_field("root_page").related_model  # A site may swap Page for its own.
    page = get_object_or_404(base, pk=page_id).specific
    try:
        if not page.permissions_for_user(request.user).can_edit():
            raise PermissionDenied
        return PagePanel(WagtailAccess(request, type(page)), page, request.path).respond()
    except PermissionDenied:
        if "X-Score-Panel" not in request.headers:
            raise
        return HttpResponseForbidden()  # Wagtail would redirect, as it does for a log-in.

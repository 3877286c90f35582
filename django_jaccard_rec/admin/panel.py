"""The panel of one item's or user's lists, and the page that shows it and takes its forms."""

from typing import Any

from django import forms
from django.contrib import messages
from django.contrib.admin import ModelAdmin
from django.contrib.admin.utils import unquote
from django.core.exceptions import BadRequest, PermissionDenied
from django.db import router, transaction
from django.db.models import Model
from django.http import Http404, HttpRequest, HttpResponse, HttpResponseRedirect
from django.template.response import TemplateResponse
from django.utils.encoding import escape_uri_path
from django.utils.translation import gettext_lazy as _

from django_jaccard_rec.admin.access import PIN_AND_BLOCK, VIEW_LISTS, Access
from django_jaccard_rec.admin.lists import ScoredList, lists_of
from django_jaccard_rec.admin.rows import bars, longest_part
from django_jaccard_rec.admin.search import SearchForm, search
from django_jaccard_rec.models import ListKind, Override
from django_jaccard_rec.writing.overrides import block, clear_override, pin

MEDIA = forms.Media(css={"all": ["jaccard_rec/scores.css"]}, js=["jaccard_rec/scores.js"])
_ACTIONS = {
    "pin": (pin, _("Pinned “%(item)s”.")),
    "block": (block, _("Blocked “%(item)s”.")),
    "undo": (clear_override, _("“%(item)s” is no longer pinned or blocked.")),
}


def admin_page(
    model_admin: "ModelAdmin[Any]", request: HttpRequest, template: str, **context: Any
) -> TemplateResponse:
    """The template extends the change form, whose breadcrumbs end with `original`."""
    request.current_app = model_admin.admin_site.name
    common = {"opts": model_admin.opts, "has_view_permission": True, "media": MEDIA}
    context = {**model_admin.admin_site.each_context(request), **common, **context}
    return TemplateResponse(request, f"admin/jaccard_rec/score/{template}", context)


def panel(model_admin: "ModelAdmin[Any]", request: Any, owner: Model, url: str) -> dict[str, Any]:
    """The context of `panel.html`. Its forms go to `url`, which `lists_view` serves."""
    lists = lists_of(model_admin.admin_site, request, owner)
    return {"url": url, "sections": [_section(request, each) for each in lists]}


def lists_view(
    model_admin: "ModelAdmin[Any]", request: Any, model: type[Model], object_id: str
) -> HttpResponse:
    if not request.user.has_perm(VIEW_LISTS):
        raise PermissionDenied
    access = Access(model_admin.admin_site, request, model)
    owner = access.get(unquote(object_id))
    if owner is None:
        raise Http404
    url = escape_uri_path(request.path)
    if request.method == "POST":
        _override(model_admin, request, owner)
        return HttpResponseRedirect(url)
    link = access.link(owner)
    return admin_page(
        model_admin,
        request,
        "lists.html",
        title=_("Scores for “%(name)s”") % {"name": link.label},
        original=link.label,
        owner=link,
        score_panel=panel(model_admin, request, owner, url),
    )


def _section(request: Any, scored: ScoredList) -> dict[str, Any]:
    rows, reason = scored.read()
    longest = longest_part(rows)
    may_override = scored.takes_overrides and request.user.has_perm(PIN_AND_BLOCK)
    is_searched = may_override and request.GET.get("list") == scored.name
    form = SearchForm(request.GET if is_searched else None)
    return {
        "list": scored,
        "rows": [(row, bars(row, longest)) for row in rows],
        "longest": longest,
        "reason": reason,
        "may_override": may_override,
        "form": form,
        "found": search(scored.access, form, excluding=scored.own_key) if form.is_valid() else None,
    }


def _override(model_admin: "ModelAdmin[Any]", request: Any, owner: Model) -> None:
    if not request.user.has_perm(PIN_AND_BLOCK):
        raise PermissionDenied
    lists = lists_of(model_admin.admin_site, request, owner)
    name, action = request.POST.get("list"), request.POST.get("do")
    scored = next((each for each in lists if each.name == name and each.takes_overrides), None)
    if scored is None or action not in _ACTIONS:
        raise BadRequest(f"Cannot {action!r} in the list {name!r}. Use the page's own buttons.")
    item = scored.access.get(request.POST.get("item", ""))
    if item is None:
        gone = _("Nothing was changed: that item was not found. It may have been deleted.")
        model_admin.message_user(request, gone, messages.ERROR)
        return
    if item.pk == scored.own_key:
        own = _("Nothing was changed: an item cannot be in its own list.")
        model_admin.message_user(request, own, messages.ERROR)
        return
    perform, done = _ACTIONS[action]
    # The history page shows only the first half, since its readers may not all view the item.
    logged = [
        {"changed": {"fields": ["pins and blocks"]}},
        {action: {"list": scored.name, "item": str(item.pk)}},
    ]
    with transaction.atomic(using=router.db_for_write(Override)):
        perform(owner, item, as_item=scored.kind is ListKind.RELATED)
        model_admin.log_change(request, owner, logged)
    label = scored.access.link(item).label
    model_admin.message_user(request, done % {"item": label}, messages.SUCCESS)

"""The panel of one item's or user's lists, and the presses of its buttons."""

import logging
import time
from abc import ABC, abstractmethod
from contextlib import nullcontext
from typing import Any

from django import forms
from django.contrib import messages
from django.core.exceptions import BadRequest, ObjectDoesNotExist, PermissionDenied
from django.db import router, transaction
from django.db.models import Model
from django.http import HttpResponse, HttpResponseRedirect
from django.shortcuts import render
from django.utils.translation import gettext_lazy as _

from django_jaccard_rec.limits import MAX_COUNT
from django_jaccard_rec.models import ListKind, Override
from django_jaccard_rec.panel.access import ModelAccess
from django_jaccard_rec.panel.freshness import Freshness
from django_jaccard_rec.panel.lists import ScoredList, lists_of
from django_jaccard_rec.panel.refresh import request_refresh
from django_jaccard_rec.panel.search import SearchForm
from django_jaccard_rec.panel.sections import section
from django_jaccard_rec.writing.overrides import block, clear_override, pin

logger = logging.getLogger("django_jaccard_rec")

DEFAULT_COUNT = 5
REFRESH_ASKED = _("A refresh has been asked for. It takes from a few seconds to a few minutes.")
_GONE = _("Nothing was changed: that item was not found. It may have been deleted.")
_ACTIONS = {
    "pin": (pin, _("Pinned “%(item)s”.")),
    "block": (block, _("Blocked “%(item)s”.")),
    "undo": (clear_override, _("“%(item)s” is no longer pinned or blocked.")),
}


class Panel(ABC):
    """Each admin says who may press what, and keeps the history in its own way."""

    def __init__(self, access: ModelAccess, owner: Any, path: str, count: int | None = None):
        """`path` is where `respond` is served. `count` is how many entries readers are shown."""
        self.access, self.request, self.owner, self.path = access, access.request, owner, path
        self.count = count or _count(self.request.GET.get("count"))
        self.lists = lists_of(access, owner)
        self._time = time.time()

    @abstractmethod
    def why_read_only(self) -> str:
        """Blank if this user may pin and block."""

    @abstractmethod
    def may_refresh(self) -> bool: ...

    @abstractmethod
    def log(self, action: str, details: dict[str, str]) -> None:
        """Show no `details` in the owner's history: its readers may not all view the item."""

    @abstractmethod
    def page(self) -> HttpResponse:
        """The panel on a page of its own."""

    def respond(self) -> HttpResponse:
        is_script = "X-Score-Panel" in self.request.headers
        level, message = self._press() if self.request.method == "POST" else (0, "")
        if is_script:
            context = {"score_panel": self.context(message)}
            return render(self.request, "admin/jaccard_rec/score/panel.html", context)
        if not message:
            return self.page()
        messages.add_message(self.request, level, message)
        return HttpResponseRedirect(f"{self.path}?{self.request.GET.urlencode()}".rstrip("?"))

    @property
    def url(self) -> str:
        return f"{self.path}?count={self.count}"

    def context(self, message: str = "") -> dict[str, Any]:
        freshness = {each.recommender: Freshness(each.recommender) for each in self.lists}
        return {
            "path": self.path,
            "url": self.url,
            "time": str(self._time),
            "message": message,
            "sections": [self._section(each, freshness[each.recommender]) for each in self.lists],
        }

    def _section(self, scored: ScoredList, freshness: Freshness) -> dict[str, Any]:
        why_read_only, query = self.why_read_only(), self.request.GET
        may_override = scored.takes_overrides and not why_read_only
        is_searched = may_override and query.get("list") == scored.name
        using = router.db_for_read(scored.access.model)
        in_transaction = transaction.get_connection(using).in_atomic_block
        try:
            # The site's own code runs here, and must not take the form beside the panel with it.
            with transaction.atomic(using=using) if in_transaction else nullcontext():
                form = SearchForm(query if is_searched else None)
                context = section(scored, freshness, form, self.count)
        except Exception:
            logger.exception("A list of %s could not be shown.", scored.recommender.label)
            return {"list": scored, "is_broken": True}
        return {
            **context,
            "list": scored,
            # A press keeps the search that it was made in.
            "action": f"{self.path}?{query.urlencode()}" if is_searched else self.url,
            "may_override": may_override,
            "why_read_only": why_read_only,
            "may_refresh": self.may_refresh(),
        }

    def _press(self) -> tuple[int, str]:
        name, action = self.request.POST.get("list"), self.request.POST.get("do")
        if not self.may_refresh() if action == "refresh" else self.why_read_only():
            raise PermissionDenied
        scored = next((each for each in self.lists if each.name == name), None)
        if scored and action == "refresh":
            is_item = scored.kind is ListKind.RELATED
            request_refresh(scored.recommender, self.owner.pk if is_item else None)
            return messages.SUCCESS, str(REFRESH_ASKED)
        if not (scored and scored.takes_overrides and action in _ACTIONS):
            raise BadRequest(f"Cannot {action!r} in the list {name!r}. Use the page's own buttons.")
        return self._override(scored, action, scored.access.get(self.request.POST.get("item", "")))

    def _override(self, scored: ScoredList, action: str, item: Model | None) -> tuple[int, str]:
        if item is None:
            return messages.ERROR, str(_GONE)
        if item.pk == scored.own_key:
            return messages.ERROR, str(_("Nothing was changed: an item cannot be in its own list."))
        perform, done = _ACTIONS[action]
        as_item = scored.kind is ListKind.RELATED
        try:
            with transaction.atomic(using=router.db_for_write(Override)):
                perform(self.owner, item, as_item=as_item, name=scored.recommender.name)
                self.log(action, {"list": scored.name, "item": str(item.pk)})
        except ObjectDoesNotExist:
            return messages.ERROR, str(_GONE)
        return messages.SUCCESS, done % {"item": scored.access.link(item).label}


def _count(text: str | None) -> int:
    try:
        count: int = forms.IntegerField(min_value=1, max_value=MAX_COUNT).clean(text)
    except forms.ValidationError:
        return DEFAULT_COUNT
    return count

"""The way in to the score pages: a search for any item or user, and each model's overview."""

from typing import Any

from django.apps import apps
from django.contrib import admin
from django.contrib.auth import get_user_model
from django.core.exceptions import PermissionDenied
from django.db.models import Model
from django.http import Http404, HttpRequest, HttpResponse, HttpResponseRedirect
from django.urls import URLPattern, path
from django.utils.translation import gettext as _

from django_jaccard_rec.admin.access import Access
from django_jaccard_rec.admin.overview import overview
from django_jaccard_rec.admin.panel import admin_page, lists_view
from django_jaccard_rec.admin.readonly import ReadOnlyAdmin
from django_jaccard_rec.models import Score
from django_jaccard_rec.panel.access import PIN_AND_BLOCK, VIEW_LISTS, VIEW_RUNS
from django_jaccard_rec.panel.refresh import request_refresh
from django_jaccard_rec.panel.rows import Row
from django_jaccard_rec.panel.search import SearchForm, search
from django_jaccard_rec.panel.view import REFRESH_ASKED
from django_jaccard_rec.registry import recommenders, recommenders_of, registered_models


@admin.register(Score)
class ScoreAdmin(ReadOnlyAdmin):
    def has_view_permission(self, request: Any, obj: Any = None) -> bool:
        return bool(request.user.has_perm(VIEW_LISTS))

    def get_urls(self) -> list[URLPattern]:
        guard = self.admin_site.admin_view
        return [
            path("", guard(self.index_view), name="jaccard_rec_score_changelist"),
            path("<label>/<path:object_id>/", guard(self.owner_view), name="jaccard_rec_score_of"),
        ]

    def index_view(self, request: Any) -> HttpResponse:
        if not self.has_view_permission(request):
            raise PermissionDenied
        every = {label: Access(self.admin_site, request, m) for label, m in _owners().items()}
        viewable = {label: access for label, access in every.items() if access.allows()}
        lists = {r.label: r for r in recommenders.values() if r.model._meta.label_lower in viewable}
        may_refresh = request.user.has_perm(PIN_AND_BLOCK)
        if request.method == "POST":
            if not may_refresh or request.POST.get("refresh") not in lists:
                raise PermissionDenied
            request_refresh(lists[request.POST["refresh"]], None)
            self.message_user(request, REFRESH_ASKED)
            return HttpResponseRedirect(request.path)
        searched = viewable.get(request.GET.get("model"))
        form = SearchForm(request.GET if searched else None)
        found = search(searched, form) if searched and form.is_valid() else None
        may_view_runs = request.user.has_perm(VIEW_RUNS)
        title = _("Search") if searched else _("Overview")
        return admin_page(
            self,
            request,
            "index.html",
            title=_("Scores"),
            original=title,
            choices=[(label, a.model._meta.verbose_name_plural) for label, a in viewable.items()],
            form=form,
            found=found,
            results=[Row(key=key, link=link) for key, link in found.links.items()] if found else [],
            may_refresh=may_refresh,
            may_view_runs=may_view_runs,
            overviews=[
                overview(viewable[each.model._meta.label_lower], each)
                for each in lists.values()
                if may_view_runs and not searched
            ],
        )

    def owner_view(self, request: HttpRequest, label: str, object_id: str) -> HttpResponse:
        # A child, such as one type of Wagtail page, has the lists of its registered parent.
        served = {m._meta.label_lower: m for m in apps.get_models() if recommenders_of(m)}
        if (model := (served | _owners()).get(label)) is None:
            raise Http404
        return lists_view(self, request, model, object_id)


def _owners() -> dict[str, type[Model]]:
    return {model._meta.label_lower: model for model in [*registered_models(), get_user_model()]}

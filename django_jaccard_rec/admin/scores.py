"""The way in to the score pages: a search for any item or user, and each model's overview."""

from typing import Any

from django.contrib import admin
from django.contrib.auth import get_user_model
from django.core.exceptions import PermissionDenied
from django.db.models import Model
from django.http import Http404, HttpRequest, HttpResponse
from django.urls import URLPattern, path
from django.utils.translation import gettext as _

from django_jaccard_rec.admin.access import VIEW_LISTS, VIEW_RUNS, Access
from django_jaccard_rec.admin.overview import overview
from django_jaccard_rec.admin.panel import admin_page, lists_view
from django_jaccard_rec.admin.readonly import ReadOnlyAdmin
from django_jaccard_rec.admin.search import SearchForm, search
from django_jaccard_rec.models import Score
from django_jaccard_rec.registry import registered_models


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
        searched = viewable.get(request.GET.get("model"))
        form = SearchForm(request.GET if searched else None)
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
            found=search(searched, form) if searched and form.is_valid() else None,
            may_view_runs=may_view_runs,
            overviews=[
                {"name": access.model._meta.verbose_name_plural, **overview(access)}
                for access in viewable.values()
                if may_view_runs and not searched and access.model in registered_models()
            ],
        )

    def owner_view(self, request: HttpRequest, label: str, object_id: str) -> HttpResponse:
        if (model := _owners().get(label)) is None:
            raise Http404
        return lists_view(self, request, model, object_id)


def _owners() -> dict[str, type[Model]]:
    return {model._meta.label_lower: model for model in [*registered_models(), get_user_model()]}

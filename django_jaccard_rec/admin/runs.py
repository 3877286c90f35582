"""Browsing the record of runs."""

from typing import Any

from django.contrib import admin
from django.contrib.admin.views.main import ChangeList
from django.db.models import Case, F, Model, QuerySet, Value, When
from django.http import HttpRequest, HttpResponse
from django.template.loader import render_to_string
from django.utils.formats import number_format
from django.utils.text import capfirst
from django.utils.translation import gettext_lazy as _

from django_jaccard_rec.admin.access import Access
from django_jaccard_rec.admin.readonly import ReadOnlyAdmin
from django_jaccard_rec.db.keys import type_id
from django_jaccard_rec.models import Run
from django_jaccard_rec.registry import registered_models


def with_outcome(runs: QuerySet[Run]) -> QuerySet[Any]:
    """Adds `outcome`: the status, but "failed" for a run whose process died."""
    running = runs.filter(status=Run.Status.RUNNING).defer("stages", "statistics")
    killed = [run.pk for run in running if run.was_killed()]
    # The status is read again, since a run that has just ended has let go of its lock too.
    died = When(pk__in=killed, status=Run.Status.RUNNING, then=Value(Run.Status.FAILED))
    return runs.annotate(outcome=Case(died, default=F("status")))


class OutcomeFilter(admin.SimpleListFilter):
    title = _("status")
    parameter_name = "status"

    def lookups(self, request: HttpRequest, model_admin: Any) -> Any:
        return Run.Status.choices

    def queryset(self, request: HttpRequest, queryset: QuerySet[Any]) -> QuerySet[Any]:
        return queryset.filter(outcome=self.value()) if self.value() else queryset


class ModelFilter(admin.SimpleListFilter):
    title = _("model")
    parameter_name = "of"

    def lookups(self, request: HttpRequest, model_admin: Any) -> Any:
        self.models = {m._meta.label_lower: m for m in _viewable(model_admin.admin_site, request)}
        return [(label, capfirst(m._meta.verbose_name)) for label, m in self.models.items()]

    def queryset(self, request: HttpRequest, queryset: QuerySet[Any]) -> QuerySet[Any]:
        if not (label := self.value()):
            return queryset
        model = self.models.get(label)
        return queryset.filter(model=type_id(model)) if model else queryset.none()


class RunList(ChangeList):
    def get_queryset(self, request: HttpRequest, exclude_parameters: Any = None) -> QuerySet[Any]:
        # Attempts at a shard are listed on their parent's page.
        runs: QuerySet[Any] = super().get_queryset(request, exclude_parameters)
        return runs.filter(parent=None).defer("statistics")


@admin.register(Run)
class RunAdmin(ReadOnlyAdmin):
    list_display = ["started", "model_name", "scope", "outcome", "seconds", "written"]
    list_filter = [OutcomeFilter, ModelFilter, "full"]
    fields = ["model_name", "scope", "outcome", "started", "updated", "seconds", "written"]
    ordering = ["-pk"]
    actions = None
    show_full_result_count = False
    show_facets = admin.ShowFacets.NEVER

    class Media:
        css = {"all": ["jaccard_rec/scores.css"]}

    @admin.display(description=_("model"))
    def model_name(self, run: Run) -> str:
        names = {type_id(model): model._meta.verbose_name for model in registered_models()}
        return str(capfirst(names[run.model_id]))

    @admin.display(description=_("scope"))
    def scope(self, run: Run) -> str:
        return run.describe_scope()

    @admin.display(description=_("status"))
    def outcome(self, run: Run) -> str:
        return render_to_string("admin/jaccard_rec/run/outcome.html", {"run": run})

    @admin.display(description=_("seconds"))
    def seconds(self, run: Run) -> str:
        return number_format(f"{(run.updated - run.started).total_seconds():.2f}")

    @admin.display(description=_("lists written"))
    def written(self, run: Run) -> str:
        return number_format(sum(stage["written"] for stage in run.stages), force_grouping=True)

    def get_queryset(self, request: HttpRequest) -> QuerySet[Any]:
        types = [type_id(model) for model in _viewable(self.admin_site, request)]
        return with_outcome(super().get_queryset(request).filter(model__in=types))

    def get_changelist(self, request: HttpRequest, **kwargs: Any) -> type[ChangeList]:
        return RunList

    def render_change_form(  # type: ignore[override]
        self, request: HttpRequest, context: dict[str, Any], **kwargs: Any
    ) -> HttpResponse:
        attempts = with_outcome(Run.objects.filter(parent=context["original"]))
        context["attempts"] = attempts.defer("stages", "statistics").order_by("shard", "pk")
        return super().render_change_form(request, context, **kwargs)


def _viewable(site: admin.AdminSite, request: HttpRequest) -> list[type[Model]]:
    return [model for model in registered_models() if Access(site, request, model).allows()]

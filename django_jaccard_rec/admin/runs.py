"""Browsing the record of runs."""

from typing import Any

from django.contrib import admin
from django.contrib.admin.views.main import ChangeList
from django.db.models import Q, QuerySet
from django.http import HttpRequest, HttpResponse
from django.template.loader import render_to_string
from django.utils.formats import number_format
from django.utils.text import capfirst
from django.utils.translation import gettext_lazy as _

from django_jaccard_rec.admin.access import Access
from django_jaccard_rec.admin.readonly import ReadOnlyAdmin
from django_jaccard_rec.db.keys import type_id
from django_jaccard_rec.models import Run
from django_jaccard_rec.panel.freshness import with_outcome
from django_jaccard_rec.panel.lists import with_list_name
from django_jaccard_rec.recommenders import Recommender
from django_jaccard_rec.registry import recommenders


class OutcomeFilter(admin.SimpleListFilter):
    title = _("status")
    parameter_name = "status"

    def lookups(self, request: HttpRequest, model_admin: Any) -> Any:
        return Run.Status.choices

    def queryset(self, request: HttpRequest, queryset: QuerySet[Any]) -> QuerySet[Any]:
        return queryset.filter(outcome=self.value()) if self.value() else queryset


class ListFilter(admin.SimpleListFilter):
    title = _("list")
    parameter_name = "of"

    def lookups(self, request: HttpRequest, model_admin: Any) -> Any:
        viewable = _viewable(model_admin.admin_site, request)
        self.recommenders = {
            f"{r.model._meta.label_lower}:{r.name}".rstrip(":"): r for r in viewable
        }
        return [(label, _title(each)) for label, each in self.recommenders.items()]

    def queryset(self, request: HttpRequest, queryset: QuerySet[Any]) -> QuerySet[Any]:
        if not (label := self.value()):
            return queryset
        return (
            queryset.filter(_of(self.recommenders[label]))
            if label in self.recommenders
            else queryset.none()
        )


class RunList(ChangeList):
    def get_queryset(self, request: HttpRequest, exclude_parameters: Any = None) -> QuerySet[Any]:
        # Attempts at a shard are listed on their parent's page.
        runs: QuerySet[Any] = super().get_queryset(request, exclude_parameters)
        return runs.filter(parent=None).defer("statistics")


@admin.register(Run)
class RunAdmin(ReadOnlyAdmin):
    list_display = ["started", "model_name", "scope", "outcome", "seconds", "written"]
    list_filter = [OutcomeFilter, ListFilter, "full"]
    fields = ["model_name", "scope", "outcome", "started", "updated", "seconds", "written"]
    ordering = ["-pk"]
    actions = None
    show_full_result_count = False
    show_facets = admin.ShowFacets.NEVER

    class Media:
        css = {"all": ["jaccard_rec/scores.css"]}

    @admin.display(description=_("list"))
    def model_name(self, run: Run) -> str:
        declared = {(type_id(each.model), each.name): each for each in recommenders.values()}
        return _title(declared[run.model_id, run.name])

    @admin.display(description=_("scope"))
    def scope(self, run: Run) -> str:
        return run.describe_scope()

    @admin.display(description=_("status"))
    def outcome(self, run: Any) -> str:
        return render_to_string("admin/jaccard_rec/run/outcome.html", {"outcome": run.outcome})

    @admin.display(description=_("seconds"))
    def seconds(self, run: Run) -> str:
        return number_format(f"{(run.updated - run.started).total_seconds():.2f}")

    @admin.display(description=_("lists written"))
    def written(self, run: Run) -> str:
        return number_format(sum(stage["written"] for stage in run.stages), force_grouping=True)

    def get_queryset(self, request: HttpRequest) -> QuerySet[Any]:
        viewable = Q(*map(_of, _viewable(self.admin_site, request)), pk__in=[], _connector=Q.OR)
        return with_outcome(super().get_queryset(request).filter(viewable))

    def get_changelist(self, request: HttpRequest, **kwargs: Any) -> type[ChangeList]:
        return RunList

    def render_change_form(  # type: ignore[override]
        self, request: HttpRequest, context: dict[str, Any], **kwargs: Any
    ) -> HttpResponse:
        attempts = with_outcome(Run.objects.filter(parent=context["original"]))
        context["attempts"] = attempts.defer("stages", "statistics").order_by("shard", "pk")
        return super().render_change_form(request, context, **kwargs)


def _viewable(site: admin.AdminSite, request: HttpRequest) -> list[Recommender]:
    return [each for each in recommenders.values() if Access(site, request, each.model).allows()]


def _of(recommender: Recommender) -> Q:
    return Q(model=type_id(recommender.model), name=recommender.name)


def _title(recommender: Recommender) -> str:
    return with_list_name(str(capfirst(recommender.model._meta.verbose_name)), recommender)

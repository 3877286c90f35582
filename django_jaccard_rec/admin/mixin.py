"""The score panel on a site's own change pages."""

from copy import copy
from typing import Any

from django.contrib.admin.utils import quote, unquote
from django.contrib.auth import get_user_model
from django.core import checks
from django.http import HttpRequest, HttpResponse
from django.urls import URLPattern, path, reverse

from django_jaccard_rec.admin.panel import MEDIA, AdminPanel, lists_view
from django_jaccard_rec.admin.waiting import WaitsForWriters
from django_jaccard_rec.forms import TagField
from django_jaccard_rec.panel.access import VIEW_LISTS
from django_jaccard_rec.registry import recommenders_of


class ScorePanelMixin(WaitsForWriters):
    """Shows an item's or a user's lists under its form. Goes before `ModelAdmin` in the bases."""

    public_list_length: int | None = None  # How many entries your pages show, if not 5.

    def check(self, **kwargs: Any) -> list[checks.CheckMessage]:
        problems = super().check(**kwargs)
        if not (recommenders_of(self.model) or issubclass(self.model, get_user_model())):
            problem = checks.Error(
                f"ScorePanelMixin has no lists to show: {self.opts.label} has no recommender.",
                hint=f"Declare one with @register({self.model.__name__}), or remove the mixin.",
                obj=type(self),
                id="jaccard_rec.E101",
            )
            problems.append(problem)
        return problems

    def get_urls(self) -> list[URLPattern]:
        view = self.admin_site.admin_view(self.scores_view)
        scores = path("<path:object_id>/scores/", view, name=self._scores_url_name)
        return [scores, *super().get_urls()]

    def scores_view(self, request: HttpRequest, object_id: str) -> HttpResponse:
        return lists_view(self, request, self.model, object_id)

    def get_form(self, request: HttpRequest, *args: Any, **kwargs: Any) -> Any:
        """Lets someone who may rename tags correct a tag's spelling here."""
        form = super().get_form(request, *args, **kwargs)
        for name, field in form.base_fields.items():
            if isinstance(field, TagField) and request.user.has_perm("jaccard_rec.change_tag"):
                # A declared field is shared with other people's forms.
                form.base_fields[name] = own = copy(field)
                own.may_respell = True
        return form

    def render_change_form(
        self, request: Any, context: dict[str, Any], *args: Any, **kwargs: Any
    ) -> Any:
        response: Any = super().render_change_form(request, context, *args, **kwargs)
        owner = context.get("original")
        if owner is not None and request.method == "POST":
            # The rejected form has written its values, perhaps even a new key, to the object.
            owner = self.get_object(request, unquote(context["object_id"]), context["to_field"])
        if owner is None or context.get("is_popup") or not request.user.has_perm(VIEW_LISTS):
            return response
        name = f"admin:{self._scores_url_name}"
        url = reverse(name, args=[quote(owner.pk)], current_app=self.admin_site.name)
        response.context_data.update(
            score_panel=AdminPanel(self, request, owner, url).context(),
            media=context["media"] + MEDIA,
            # Whatever template the site chose stays in charge of the form.
            site_change_form=response.resolve_template(response.template_name),
        )
        response.template_name = "admin/jaccard_rec/score/with_panel.html"
        return response

    @property
    def _scores_url_name(self) -> str:
        return f"{self.opts.app_label}_{self.opts.model_name}_scores"

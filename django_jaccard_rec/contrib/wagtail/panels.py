"""The panel for Wagtail's page editor."""

from typing import Any

from django import forms
from django.urls import reverse
from django.utils.translation import gettext_lazy as _
from wagtail.admin.panels import Panel

from django_jaccard_rec.registry import recommenders_of

__all__ = ["ScorePanel"]


class ScorePanel(Panel):  # type: ignore[misc]
    """Shows a page's lists with their reasons, and lets an editor pin and block.

    `public_list_length` is how many entries your template shows, if not 5. The other arguments
    are those of any Wagtail panel.
    """

    def __init__(self, *, public_list_length: int | None = None, **options: Any) -> None:
        super().__init__(**{"heading": _("Recommendations"), "icon": "list-ol", **options})
        self.public_list_length = public_list_length

    def clone_kwargs(self) -> dict[str, Any]:
        return {**super().clone_kwargs(), "public_list_length": self.public_list_length}

    class BoundPanel(Panel.BoundPanel):  # type: ignore[misc]
        template_name = "admin/jaccard_rec/wagtail/embedded.html"
        media = forms.Media(js=["jaccard_rec/scores.js"])

        def is_shown(self) -> bool:
            model = self.panel.model
            return hasattr(model, "permissions_for_user") and bool(recommenders_of(model))

        def get_context_data(self, parent_context: Any = None) -> dict[str, Any]:
            # The script fetches the lists, so the editor never waits for them or fails with them.
            if self.instance.pk is None:
                return {}
            path = reverse("jaccard_rec_page_scores", args=[self.instance.pk])
            return {"score_panel": {"url": f"{path}?count={self.panel.public_list_length or ''}"}}

"""Wagtail finds this module by its name. Nothing else imports it."""

from collections.abc import Iterator
from typing import Any

from django.contrib.auth.models import Permission
from django.db.models import QuerySet
from django.urls import URLPattern, path, reverse
from django.utils.translation import gettext_lazy as _
from wagtail import hooks
from wagtail.admin.widgets import Button

from django_jaccard_rec.contrib.wagtail.views import LOG_ACTION, page_scores
from django_jaccard_rec.registry import recommenders_of


def admin_urls() -> list[URLPattern]:
    return [path("recommendations/<int:page_id>/", page_scores, name="jaccard_rec_page_scores")]


def page_buttons(page: Any, user: Any, **context: Any) -> Iterator[Any]:
    """Leads to the lists of a page whose type has no `ScorePanel`."""
    model = page.specific_class
    if model and recommenders_of(model) and page.permissions_for_user(user).can_edit():
        url = reverse("jaccard_rec_page_scores", args=[page.pk])
        yield Button(_("Recommendations"), url, icon_name="list-ol", priority=66)


def permissions() -> QuerySet[Permission]:
    return Permission.objects.filter(
        content_type__app_label="jaccard_rec", codename="change_override"
    )


def log_actions(actions: Any) -> None:
    actions.register_action(LOG_ACTION, _("Pin or block"), _("Changed pins and blocks"))


hooks.register("register_admin_urls", admin_urls)
hooks.register("register_page_header_buttons", page_buttons)
hooks.register("register_permissions", permissions)
hooks.register("register_log_actions", log_actions)

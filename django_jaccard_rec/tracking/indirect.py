"""Writes that cannot be traced to an item: fixtures, migrations, and what hides items."""

from collections.abc import Iterable
from contextlib import suppress
from typing import Any

from django.apps import apps
from django.contrib.auth import get_user_model
from django.db.models import Model
from django.db.models.signals import post_migrate, post_save

from django_jaccard_rec.db.routing import home
from django_jaccard_rec.db.schema import is_migrated
from django_jaccard_rec.models import Dismissal, Favourite, Tag, TaggedItem, Visit
from django_jaccard_rec.registry import recommenders
from django_jaccard_rec.tracking.changes import record_loading, record_unseen_writes, share_rows
from django_jaccard_rec.tracking.edits import named_by_queryset, written_by
from django_jaccard_rec.tracking.scheduling import refresh_delay, refresh_on_commit


def connect_indirect(read: Iterable[type[Model]]) -> None:
    """`read` are the site's models that runs read."""
    loaded: list[Any] = [*read, get_user_model(), Tag, TaggedItem, Favourite, Dismissal, Visit]
    for sender in loaded:
        post_save.connect(_loaded, sender)
    if refresh_delay() is not None:
        for sender in apps.get_models():
            if sender._meta.app_label not in ("jaccard_rec", "contenttypes"):
                post_save.connect(_may_hide_or_show_items, sender)
    post_migrate.connect(_migrated, apps.get_app_config("jaccard_rec"))


def _may_hide_or_show_items(
    sender: type[Model], raw: bool, using: str, update_fields: Any, **kwargs: Any
) -> None:
    """A run finds the items that another table hides or shows, but a task must start the run."""
    for recommender in recommenders.values():
        if not raw and not share_rows(sender, recommender.model):
            with suppress(Exception):  # A fault in get_queryset() must not fail the save.
                if written_by(sender, named_by_queryset(recommender, sender), update_fields):
                    refresh_on_commit(recommender.label, using)


def _migrated(using: str, plan: Any = None, **kwargs: Any) -> None:
    """A migration's models send none of our signals, so it may have changed anything."""
    if plan and using == home() and is_migrated(using):
        record_unseen_writes()


def _loaded(raw: bool, using: str, **kwargs: Any) -> None:
    if raw and using == home():
        record_loading()

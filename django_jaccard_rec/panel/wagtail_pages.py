"""Wagtail grants permissions on branches of its page tree, of which `has_perm` knows nothing."""

from importlib import import_module
from typing import Any

from django.apps import apps
from django.db.models import Exists, Model, OuterRef, Q, QuerySet

from django_jaccard_rec.db.keys import Key
from django_jaccard_rec.recommenders.visibility import visible
from django_jaccard_rec.registry import recommenders_of

_ACTIONS = ("add", "change", "publish")


def is_page(model: type[Model]) -> bool:
    return hasattr(model, "permissions_for_user") and apps.is_installed("wagtail")


def _policy_of(model: type[Model]) -> Any:
    permissions = import_module("wagtail.permissions")
    # Newer releases let a site replace the policy.
    registry = getattr(permissions, "policy_registry", None)
    return registry.get_by_type(model) if registry else permissions.page_permission_policy


def edits_any(user: Any, model: type[Model]) -> bool:
    # A reviewer in a workflow may edit a page with no permission on the tree.
    return is_page(model) and (
        user.has_perm("wagtailadmin.access_admin")
        or _policy_of(model).user_has_any_permission(user, _ACTIONS)
    )


def edits(user: Any, obj: Model) -> bool:
    model = obj._meta.model
    return is_page(model) and _policy_of(model).user_has_permission_for_instance(
        user, "change", obj
    )


def viewable(user: Any, model: type[Model]) -> QuerySet[Any]:
    """The pages of the user's own branches, and those that any visitor may see."""
    own = _policy_of(model).instances_user_has_any_permission_for(user, _ACTIONS)
    allowed = [own, *(visible(recommender, None) for recommender in recommenders_of(model))]
    conditions = [Exists(pages.filter(pk=OuterRef("pk"))) for pages in allowed]
    return model._default_manager.filter(Q(*conditions, _connector=Q.OR))


def editable(user: Any, model: type[Model], key: Key | None) -> Any:
    """The page with that key, or None if it is missing or not the user's to edit."""
    page: Any = model._default_manager.filter(pk=key).first()
    return page if page and page.permissions_for_user(user).can_edit() else None

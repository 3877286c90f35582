"""Checks of where the tables are, and of what is in them."""

from collections.abc import Collection, Iterator
from contextlib import suppress
from typing import Any

from django.contrib.auth import get_user_model
from django.contrib.contenttypes.models import ContentType
from django.core import checks
from django.core.exceptions import ImproperlyConfigured

from django_jaccard_rec.db.routing import home, routing_problem, vendor_problem, version_problem
from django_jaccard_rec.db.schema import is_migrated
from django_jaccard_rec.tracking.orphans import linkable_models
from django_jaccard_rec.tracking.references import linked_models, old_keys_problem


def check_databases(**kwargs: Any) -> list[checks.CheckMessage]:
    errors: list[checks.CheckMessage] = []
    hint = "Route jaccard_rec, contenttypes, the user model and your items to one database."
    joined: list[Any] = [ContentType, get_user_model(), *linkable_models()]
    for model in dict.fromkeys(joined):
        if problem := routing_problem(model):
            errors.append(checks.Error(problem, hint=hint, obj=model, id="jaccard_rec.E020"))
    if problem := vendor_problem():
        hint = "Use SQLite, PostgreSQL, MySQL or MariaDB."
        errors.append(checks.Error(problem, hint=hint, id="jaccard_rec.E021"))
    return errors


@checks.register(checks.Tags.database)
def check_stored_data(databases: Collection[str] | None = None, **kwargs: Any) -> list[Any]:
    """Run by `migrate` and `check --database`."""
    if home() not in (databases or ()) or vendor_problem():
        return []
    if problem := version_problem(home()):
        return [checks.Error(problem, id="jaccard_rec.E022")]
    return list(_old_keys()) if is_migrated(home()) else []


def _old_keys() -> Iterator[checks.Warning]:
    for model in linked_models():
        with suppress(ImproperlyConfigured):  # An unsupported key has checks of its own.
            if problem := old_keys_problem(model):
                yield checks.Warning(problem, obj=model, id="jaccard_rec.W020")

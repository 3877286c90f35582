"""Items, users and this app's tables live in one database, of a kind that is supported."""

from django.apps import apps
from django.core.exceptions import ImproperlyConfigured
from django.db import connections, router
from django.db.models import Model

_VENDORS = ("sqlite", "postgresql", "mysql")
_OLDEST_MYSQL = (8, 0, 17)  # The first with the collation utf8mb4_0900_bin.


def home() -> str:
    """The alias that this app's tables are written to."""
    return router.db_for_write(apps.get_model("jaccard_rec", "TaggedItem"))


def is_at_home(obj: Model) -> bool:
    """False for an object from `using("other")`, whose key means another row here."""
    loaded_from, model = obj._state.db, obj._meta.model
    if loaded_from is None or loaded_from == (usual := router.db_for_write(model)):
        return True
    return router.db_for_write(model, instance=obj) == usual  # It came from a replica.


def require_home(obj: Model) -> None:
    """Refuse an object that links cannot refer to."""
    if problem := routing_problem(obj._meta.model) or vendor_problem():
        raise ImproperlyConfigured(problem)
    if not is_at_home(obj):
        raise ValueError(
            f"{obj._meta.label} {obj.pk} comes from the database {obj._state.db!r}. Tags, "
            f"favourites, pins and visits can only refer to objects in {home()!r}."
        )


def routing_problem(model: type[Model]) -> str | None:
    """Why the model's table cannot be joined to this app's, if it cannot."""
    label, links = model._meta.label, apps.get_model("jaccard_rec", "TaggedItem")
    if (written := router.db_for_write(model)) != home():
        return f"{label} is written to the database {written!r}, but jaccard_rec to {home()!r}."
    for one, other in (model, links), (links, model):
        read = router.db_for_read(one)
        # A replica of the whole database is often closed to all migrations.
        has_one, has_other = (router.allow_migrate_model(read, each) for each in (one, other))
        if read != written and has_one and not has_other:
            return f"{one._meta.label} is read from {read!r}, which lacks {other._meta.label}."
    return None


def vendor_problem() -> str | None:
    connection = connections[home()]
    if connection.vendor in _VENDORS:
        return None
    return f"jaccard_rec does not support {connection.display_name}, the database {home()!r}."


def version_problem(using: str) -> str | None:
    """Needs a connection, unlike the other problems."""
    connection = connections[using]
    if connection.display_name == "MySQL" and connection.get_database_version() < _OLDEST_MYSQL:
        return f"jaccard_rec needs MySQL {'.'.join(map(str, _OLDEST_MYSQL))} or later."
    return None

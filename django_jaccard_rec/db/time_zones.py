from django.conf import settings
from django.core.exceptions import ImproperlyConfigured
from django.db import connections
from django.db.models import DateTimeField, Model
from django.db.models.constants import LOOKUP_SEP
from django.utils import timezone

from django_jaccard_rec.db.paths import fields_along


def require_time_zones(model: type[Model], lookup: str, using: str) -> None:
    """Refuse a path such as `when__year` where MySQL would give NULL for every row."""
    connection, fields = connections[using], fields_along(model, lookup)
    if (
        connection.vendor == "mysql"
        and settings.USE_TZ
        and 0 < len(fields) <= lookup.count(LOOKUP_SEP)
        and isinstance(getattr(fields[-1], "output_field", fields[-1]), DateTimeField)
        and timezone.get_current_timezone_name() != connection.timezone_name
        and not connection.features.has_zoneinfo_database
    ):
        raise ImproperlyConfigured(
            f"{lookup!r} of {model._meta.label} needs the time zone tables of "
            f"{connection.display_name}, which are empty. Load them with mysql_tzinfo_to_sql."
        )

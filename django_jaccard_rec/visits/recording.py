"""Writing page views. A view marks nothing as changed: runs look for new ones themselves."""

from collections.abc import Iterable
from datetime import datetime
from hashlib import blake2b
from typing import Any

from django.conf import settings
from django.db import connections, router
from django.db.models import Model
from django.utils import timezone

from django_jaccard_rec.db.bulk import insert_rows
from django_jaccard_rec.db.keys import Key, key_kind, link_type_id
from django_jaccard_rec.models import Visit
from django_jaccard_rec.writing.links import Batch, import_links, storable_key, stored_time

# The item's key, then the visit's number, the time if it is not now, and the token.
type _View = tuple[Key, tuple[int, datetime | None, int | None]]


def record_visit(visit: str, obj: Model) -> None:
    """Record that `obj` was viewed just now, in one insert and with no rate limit.

    `visit` is any text that the views of one visit share. Only a keyed digest of it is stored.
    """
    key = storable_key(obj)
    record_view(visit, obj._meta.model, key, token=None)


def bulk_visit(triples: Iterable[tuple[str, Model, datetime | None]]) -> None:
    """Import page views. `triples` are (visit, object, time), each as for `record_visit`.

    A time of `None` is now. Views with equal times keep their order.
    """
    views = ((obj, (_number(visit), stored_time(time), None)) for visit, obj, time in triples)

    def write(batch: Batch, using: str) -> None:
        for model, rows in batch.items():
            _insert(model, rows, using)

    import_links(Visit, views, write)


def record_view(visit: str, model: type[Model], key: Key, token: int | None) -> None:
    """Insert one view, unless another has its token."""
    _insert(model, [(key, (_number(visit), None, token))], router.db_for_write(Visit))


def digest(text: str) -> int:
    """A 63-bit number for the text, which cannot be checked against a guess without SECRET_KEY."""
    data = f"jaccard_rec {settings.SECRET_KEY!r} {text}".encode(errors="surrogatepass")
    return int.from_bytes(blake2b(data, digest_size=8).digest()) >> 1


def _number(visit: object) -> int:
    if not isinstance(visit, str):
        raise TypeError(f"A visit is named by a string, such as a random id, not by {visit!r}.")
    if not visit:
        raise ValueError("A visit needs a name. With an empty one, all visitors would be one.")
    return digest(visit)


def _insert(model: type[Model], views: list[_View], using: str) -> None:
    connection, now, type_id = connections[using], timezone.now(), link_type_id(model)
    field: Any = Visit._meta.get_field(key_kind(model).column)
    adapt = connection.ops.adapt_datetimefield_value
    rows = [
        (type_id, field.get_db_prep_value(key, connection), visit, adapt(time or now), token)
        for key, (visit, time, token) in views
    ]
    names = ["content_type", field.name, "visit", "created", "token"]
    insert_rows(Visit, names, rows, using=using, ignore_conflicts=True)

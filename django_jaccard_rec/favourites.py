"""Writing favourites and dismissals. Every call may be repeated, or raced, without harm."""

from collections.abc import Iterable, Iterator
from datetime import datetime
from typing import Any

from django.contrib.auth import get_user_model
from django.core.exceptions import ImproperlyConfigured
from django.db.models import Model

from django_jaccard_rec.db.keys import Key
from django_jaccard_rec.db.transactions import lock_item, writing
from django_jaccard_rec.models import Dismissal, Favourite
from django_jaccard_rec.registry import find_recommender
from django_jaccard_rec.tracking.changes import record_change
from django_jaccard_rec.writing.links import (
    Batch,
    import_links,
    insert_links,
    missing_item,
    storable_key,
    stored_time,
)

__all__ = ["bulk_favourite", "dismiss", "favourite", "undismiss", "unfavourite"]


def favourite(user: Any, obj: Model) -> None:
    """Add `obj`, a saved object of any model, to the favourites of `user`, who is logged in."""
    _refuse_own_relation(obj)
    _set_link(Favourite, user, obj, present=True)


def unfavourite(user: Any, obj: Model) -> None:
    """Remove `obj` from the favourites of `user`, if it is among them."""
    _refuse_own_relation(obj)
    _set_link(Favourite, user, obj, present=False)


def dismiss(user: Any, obj: Model) -> None:
    """Keep `obj` out of the recommendations for `user`."""
    _set_link(Dismissal, user, obj, present=True)


def undismiss(user: Any, obj: Model) -> None:
    """Let `obj` be recommended to `user` again."""
    _set_link(Dismissal, user, obj, present=False)


def bulk_favourite(pairs: Iterable[tuple[Any, Model] | tuple[Any, Model, datetime | None]]) -> None:
    """Import `pairs` of (user, object), or (user, object, time), skipping those that exist.

    After an error, such as an object that has no row, mend the input and import it all again.
    """

    checked: set[object] = set()

    def cleaned() -> Iterator[tuple[Model, tuple[Key, datetime | None]]]:
        user_model, accepted = get_user_model(), set()
        for user, obj, *when in pairs:
            if obj.__class__ not in accepted:
                _refuse_own_relation(obj)
                accepted.add(obj.__class__)
            yield obj, (_user_key(user, user_model, checked), stored_time(*when) if when else None)

    def write(batch: Batch, using: str) -> None:
        for model, rows in batch.items():
            times = {(key, user): time for key, (user, time) in rows if time}
            insert_links(Favourite, model, [(key, user) for key, (user, _) in rows], using, times)

    import_links(Favourite, cleaned(), write)


def _set_link(link: type[Favourite | Dismissal], user: Any, obj: Model, *, present: bool) -> None:
    user_key, key = _user_key(user, get_user_model()), storable_key(obj)
    with writing(link) as using:
        if not lock_item(obj._meta.model, key, using, alone=False) and present:
            raise missing_item(obj._meta.model, key)
        existing = link.objects.using(using).of_object(obj).filter(user=user_key)
        if not present:
            changed = bool(existing.delete()[0])
        elif changed := not existing.exists():
            insert_links(link, obj._meta.model, [(key, user_key)], using)
        if changed:
            record_change(obj._meta.model, [key])
    getattr(obj, "_prefetched_objects_cache", {}).pop("favourites", None)


def _user_key(user: Any, user_model: type[Model], checked: set[object] | None = None) -> Key:
    if not isinstance(user, user_model):
        raise TypeError(
            f"Expected a {user_model._meta.label} and then an object, got {user!r} first. "
            "An anonymous visitor must log in."
        )
    return storable_key(user, checked)


def _refuse_own_relation(obj: Model) -> None:
    recommender = find_recommender(obj.__class__)
    if recommender and not recommender.fans.is_writable:
        raise ImproperlyConfigured(
            f"{type(recommender).__name__} reads the favourites of {obj._meta.label} from "
            f"{recommender.favourites!r}, so it would never see this one. Write to that relation."
        )

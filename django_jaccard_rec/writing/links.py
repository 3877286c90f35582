"""How tags, favourites and dismissals are written."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager
from datetime import datetime
from itertools import batched, repeat
from operator import itemgetter
from typing import Any

from django.conf import settings
from django.db import connections, router
from django.db.models import Model
from django.utils import timezone

from django_jaccard_rec.db.bulk import insert_rows
from django_jaccard_rec.db.keys import (
    UNIQUE_ID,
    Key,
    key_kind,
    key_of,
    link_type_id,
    missing_keys,
    root_model,
)
from django_jaccard_rec.db.routing import require_home
from django_jaccard_rec.db.transactions import lock_table, writing
from django_jaccard_rec.limits import MAX_KEY_LENGTH
from django_jaccard_rec.models import TaggedItem
from django_jaccard_rec.tracking.changes import ANY_ITEM, record_change
from django_jaccard_rec.tracking.orphans import clean_up_after

# (item key, tag or user) by the item's model.
type Batch = dict[type[Model], list[tuple[Key, Any]]]

_PAIRS_PER_BATCH = 50_000


def keep_tags(using: str) -> None:
    """Until the transaction ends, no tag is merged, renamed or deleted. Lock items first."""
    lock_table(TaggedItem, using, alone=False)


@contextmanager
def editing_tags() -> Iterator[str]:
    """A transaction during which nobody else links or unlinks a tag. Gives its database."""
    with writing(TaggedItem) as using:
        lock_table(TaggedItem, using, alone=True)
        yield using


def missing_item(model: type[Model], key: Key) -> Exception:
    # A link to it would pass to the next row that gets this key.
    kind: Any = model
    return kind.DoesNotExist(f"There is no {model._meta.label} with the key {key!r}.")  # type: ignore[no-any-return]


def storable_key(obj: Model, checked: set[object] | None = None) -> Key:
    """`checked` spares a long import from asking the routers about every object."""
    key = key_of(obj)
    if checked is None or (obj.__class__, obj._state.db) not in checked:
        require_home(obj)
        if checked is not None:
            checked.add((obj.__class__, obj._state.db))
    if isinstance(key, str) and len(key) > MAX_KEY_LENGTH:
        raise ValueError(
            f"The key of {obj._meta.label} {key[:30]!r}… has {len(key)} characters. "
            f"Tags and favourites need one of at most {MAX_KEY_LENGTH}."
        )
    return key


def stored_time(time: object) -> datetime | None:
    if time is not None and not isinstance(time, datetime):
        raise TypeError(f"A time must be a datetime or None, not {time!r}.")
    if time is None or timezone.is_aware(time) == settings.USE_TZ:
        return time
    return timezone.make_aware(time) if settings.USE_TZ else timezone.make_naive(time)


def insert_links(
    link: type[Model],
    model: type[Model],
    pairs: Iterable[tuple[Key, Key]],
    using: str,
    times: Mapping[tuple[Key, Key], datetime] | None = None,
) -> None:
    """Add those (item key, tag or user key) that are not there yet, dated now or by `times`."""
    # A model with neither the mixin nor a recommender is first heard of here.
    clean_up_after(model)
    connection, kind = connections[using], key_kind(model)
    other = "tag" if link is TaggedItem else "user"
    # In one order, so that two transactions cannot each wait for a row of the other.
    # By tag or user, since most of the table's indexes are in that order.
    ordered = sorted(pairs, key=itemgetter(1, 0))
    values: dict[str, Iterable[Any]] = {"content_type": repeat(link_type_id(model))}
    for position, name in enumerate([kind.column, other]):
        field: Any = link._meta.get_field(name)
        values[name] = map(itemgetter(position), ordered)
        if (key_kind(field.related_model) if field.is_relation else kind) is UNIQUE_ID:
            values[name] = [field.get_db_prep_value(key, connection) for key in values[name]]
    if other == "user":
        adapt, now = connection.ops.adapt_datetimefield_value, timezone.now()
        dates = (adapt(times.get(pair, now)) for pair in ordered) if times else repeat(adapt(now))
        values["created"] = dates
    rows = list(zip(*values.values(), strict=False))
    insert_rows(link, list(values), rows, using=using, ignore_conflicts=True)


def import_links(
    link: type[Model],
    pairs: Iterable[tuple[Model, Any]],
    write: Callable[[Batch, str], None],
) -> None:
    """Write (item, tag or user) a whole batch at a time, then record the change once."""
    changed: dict[type[Model], set[Key]] = {}
    try:
        for batch in _batches(pairs):
            keys = {model: {key for key, _ in rows} for model, rows in batch.items()}
            with writing(link) as using:
                for model in batch:
                    if gone := missing_keys(root_model(model), keys[model]):
                        raise missing_item(model, min(gone))
                write(batch, using)
            for model in batch:
                changed[model] = {ANY_ITEM} if model in changed else keys[model]
    finally:
        # Batches written before an error stay, unless the caller's transaction is lost.
        if not connections[router.db_for_write(link)].needs_rollback:
            for model in changed:
                record_change(model, changed[model])


def _batches(pairs: Iterable[tuple[Model, Any]]) -> Iterator[Batch]:
    checked: set[object] = set()
    keyed = ((item._meta.model, storable_key(item, checked), other) for item, other in pairs)
    for chunk in batched(keyed, _PAIRS_PER_BATCH):
        batch: Batch = defaultdict(list)
        for model, key, other in chunk:
            batch[model].append((key, other))
        yield batch

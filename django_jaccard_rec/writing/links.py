"""How tags, favourites and dismissals are written."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from datetime import datetime
from itertools import islice, repeat
from operator import itemgetter
from typing import Any

from django.db import connections, router, transaction
from django.db.models import Model, QuerySet
from django.utils import timezone

from django_jaccard_rec.db.bulk import insert_rows
from django_jaccard_rec.db.keys import UNIQUE_ID, Key, key_kind, key_of, link_type_id, root_model
from django_jaccard_rec.limits import MAX_KEY_LENGTH
from django_jaccard_rec.models import TaggedItem
from django_jaccard_rec.tracking.changes import mark_changed
from django_jaccard_rec.tracking.orphans import clean_up_after

# (item key, tag or user) by the item's model.
Batch = dict[type[Model], list[tuple[Key, Any]]]

_PAIRS_PER_BATCH = 50_000


@contextmanager
def writing(model: type[Model]) -> Iterator[str]:
    """A transaction that may read before it writes. Gives the alias of its database."""
    using = router.db_for_write(model)
    connection = connections[using]
    with transaction.atomic(using=using, savepoint=False):
        if connection.vendor == "sqlite":
            # SQLite waits for another writer only in a transaction that has not read yet.
            with connection.cursor() as cursor:
                cursor.execute(f'DELETE FROM "{model._meta.db_table}" WHERE 0')
        yield using


def lock_item(model: type[Model], key: Key, using: str) -> None:
    """Make writers to one item take turns, with the lock that saving the item would take."""
    features = connections[using].features
    if features.has_select_for_update and router.db_for_write(model) == using:
        item: QuerySet[Any] = QuerySet(root_model(model), using=using).filter(pk=key).order_by()
        list(item.select_for_update(no_key=features.has_select_for_no_key_update).values("pk"))


def storable_key(obj: Model) -> Key:
    key = key_of(obj)
    if isinstance(key, str) and len(key) > MAX_KEY_LENGTH:
        raise ValueError(
            f"The key of {obj._meta.label} {key[:30]!r}… has {len(key)} characters. "
            f"Tags and favourites need one of at most {MAX_KEY_LENGTH}."
        )
    return key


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
    ordered = sorted(pairs)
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
    """Write (item, tag or user) a whole batch at a time, then mark the items as changed once."""
    changed: dict[type[Model], Sequence[Key] | None] = {}
    try:
        for batch in _batches(iter(pairs)):
            with writing(link) as using:
                write(batch, using)
            for model, rows in batch.items():
                changed[model] = None if model in changed else list({key for key, _ in rows})
    finally:
        # Batches written before an error stay, unless the caller's transaction is lost.
        if not connections[router.db_for_write(link)].needs_rollback:
            for model, keys in changed.items():
                mark_changed(model, keys)


def _batches(pairs: Iterator[tuple[Model, Any]]) -> Iterator[Batch]:
    while True:
        batch: Batch = defaultdict(list)
        for item, other in islice(pairs, _PAIRS_PER_BATCH):
            key = storable_key(item)
            batch[item._meta.model].append((key, other))
        if not batch:
            return
        yield batch

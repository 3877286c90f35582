"""The changes that wait for `recompute_recommendations --changed`: one row for each item.

A change replaces its item's row with a new one, and a run clears only the rows that it read
before it read the data. So no change is lost, and nobody waits for a row that another holds.
"""

from collections.abc import Callable, Collection, Mapping
from datetime import datetime
from itertools import batched
from typing import TYPE_CHECKING, Any, NamedTuple
from weakref import WeakValueDictionary

from django.db import connections, router, transaction
from django.db.models import Model, QuerySet
from django.utils import timezone

from django_jaccard_rec.db.bulk import insert_rows
from django_jaccard_rec.db.keys import Key, all_rows, key_kind, root_model, type_id
from django_jaccard_rec.db.queues import can_delete_freely, delete_unlocked
from django_jaccard_rec.limits import MAX_KEY_LENGTH
from django_jaccard_rec.models import Change, Run
from django_jaccard_rec.registry import recommender_for, recommenders
from django_jaccard_rec.tracking.scheduling import refresh_on_commit

if TYPE_CHECKING:
    from django_jaccard_rec.recommenders import Recommender

# Past this many, reading every item again is as quick as reading them one by one.
MOST_KEYS = 200
ANY_ITEM = ""  # In place of a key: any item may have changed.
_VALUES_PER_QUERY = 900

_loads: WeakValueDictionary[object, Callable[[], None]] = WeakValueDictionary()


class Changes(NamedTuple):
    ids: list[int]
    keys: set[Key]
    any_item: bool


def record_change(model: type[Model], keys: Collection[Key]) -> None:
    """Note that these objects changed, in the caller's transaction: a rollback leaves nothing."""
    record_changes(dict.fromkeys(recommenders_sharing(model), keys))


def record_any_change(model: type[Model] | None = None) -> None:
    """Note that any object of `model`, or of any model, may have changed."""
    affected = recommenders_sharing(model) if model else recommenders.values()
    record_changes(dict.fromkeys(affected, (ANY_ITEM,)))


def record_loading() -> None:
    """Note any change, once in a transaction however many rows `loaddata` saves in it."""
    connection = connections[router.db_for_write(Change)]
    if connection not in _loads:
        # Django lets go of this when the transaction ends, whichever way.
        _loads[connection] = token = lambda: None
        transaction.on_commit(token, using=connection.alias)
        record_unseen_writes()


def record_unseen_writes() -> None:
    # Before the first run there is nothing to bring up to date, and maybe no content types.
    if all_rows(Run).exists():
        record_any_change()


def record_changes(changed: "Mapping[Recommender, Collection[Key]]") -> None:
    """Note each recommender's changed keys, among which may be `ANY_ITEM`."""
    texts = {each: _texts(each.model, keys) for each, keys in changed.items() if keys}
    if not texts:
        return
    roots = {root_model(each.model) for each in texts}
    for each in recommenders.values():
        if any(root_model(recommender_for(target).model) in roots for target in each.relates_to):
            texts[each] = [ANY_ITEM]
    using = router.db_for_write(Change)
    now = connections[using].ops.adapt_datetimefield_value(timezone.now())
    groups = [(type_id(each.model), each.name, keys) for each, keys in texts.items()]
    rows = [(model, name, key, now) for model, name, keys in groups for key in keys]
    with transaction.atomic(using=using, savepoint=False):
        if can_delete_freely(using):
            older: list[Any] = [
                {"model_id": [m], "name": [name], "key": keys} for m, name, keys in groups
            ]
            for some in batched(older, _VALUES_PER_QUERY // (MOST_KEYS + 2)):
                delete_unlocked(Change, some, using)
        insert_rows(Change, ["model", "name", "key", "created"], rows, using=using)
        for each in texts:
            refresh_on_commit(each.label, using)


def _texts(model: type[Model], keys: Collection[Key]) -> list[str]:
    if len(keys) > MOST_KEYS or ANY_ITEM in keys:
        return [ANY_ITEM]
    # The site's save must not fail for an odd key.
    try:
        texts = {str(key_kind(model).parse(key)) for key in keys}
    except AttributeError, TypeError, ValueError:
        return [ANY_ITEM]
    return sorted(texts) if max(map(len, texts)) <= MAX_KEY_LENGTH else [ANY_ITEM]


def waiting(recommender: "Recommender") -> QuerySet[Change]:
    return all_rows(Change).filter(model=type_id(recommender.model), name=recommender.name)


def read_changes(recommender: "Recommender", before: datetime | None = None) -> Changes:
    """What waits now, or has since `before`. Call it before reading the data."""
    rows = waiting(recommender).filter(**{"created__lt": before} if before else {})
    texts = dict(rows.values_list("pk", "key"))
    keys, any_item = set(), ANY_ITEM in texts.values()
    for text in set(texts.values()) - {ANY_ITEM}:
        try:
            keys.add(key_kind(recommender.model).parse(text))
        except ValueError:
            any_item = True  # From before the key changed its type.
    return Changes(list(texts), keys, any_item)


def clear_changes(ids: Collection[int], using: str) -> None:
    """Forget changes that a run has dealt with. One that a writer is replacing is left to it."""
    _loads.clear()
    with transaction.atomic(using=using, savepoint=False):
        for chunk in batched(ids, _VALUES_PER_QUERY):
            delete_unlocked(Change, [{"id": chunk}], using)


def recommenders_sharing(model: type[Model]) -> "list[Recommender]":
    """Those of the model, its parents, its children and its proxies."""
    return [each for each in recommenders.values() if share_rows(model, each.model)]


def share_rows(one: type[Model], other: type[Model]) -> bool:
    return root_model(one) is root_model(other)

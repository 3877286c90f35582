"""Items related to an item."""

from collections.abc import Iterable, Sequence
from itertools import chain
from typing import Any

from django.db.models import Model, QuerySet

from django_jaccard_rec.db.aggregates import by_key
from django_jaccard_rec.db.keys import Key, KeyIn, key_of
from django_jaccard_rec.reading.instances import Source, first_of, load, take
from django_jaccard_rec.reading.partitions import Partition, PartitionCheck, within
from django_jaccard_rec.reading.popular import popular
from django_jaccard_rec.reading.stored import OwnedList, item_lists
from django_jaccard_rec.recommenders import Recommender
from django_jaccard_rec.recommenders.arguments import (
    as_objects,
    check_count,
    model_of,
    narrowed_to,
    recommender_of,
    target_of,
)
from django_jaccard_rec.recommenders.visibility import Narrowing, as_reader, visible
from django_jaccard_rec.registry import recommender_for

_PREFETCHED = "_jaccard_rec_prefetched"
# Each deferred partition value costs a subquery, and databases limit the width of a row.
_MOST_DEFERRED = 500


def related_items(
    obj: Model,
    *,
    count: int = 5,
    user: Any = None,
    queryset: Narrowing = None,
    model: type[Model] | str | None = None,
) -> list[Any]:
    """The items most like `obj` that `user` may see, best first."""
    check_count(count)
    source = recommender_of(obj)
    target, queryset = target_of(source, model), narrowed_to(model, queryset)
    if prefetched := obj.__dict__.get(_PREFETCHED):
        fetched, items = prefetched.get(_question(obj, target, user, queryset), (-1, []))
        if count <= fetched:
            return list(items[:count])
    return _lists(source, target, [obj], visible(target, user, queryset), count)[0]


def prefetch_related_items(
    objs: Iterable[Model],
    *,
    count: int = 5,
    user: Any = None,
    queryset: Narrowing = None,
    model: type[Model] | str | None = None,
) -> None:
    """Read the lists of all `objs` at once, for `related_items` calls with the same arguments."""
    check_count(count)
    groups = by_key((recommender_of(obj), obj) for obj in as_objects(objs))
    for source, owners in groups.items():
        target, queryset = target_of(source, model), narrowed_to(model, queryset)
        lists = _lists(source, target, owners, visible(target, user, queryset), count)
        for obj, items in zip(owners, lists, strict=True):
            prefetched = obj.__dict__.setdefault(_PREFETCHED, _Prefetched())
            prefetched[_question(obj, target, user, queryset)] = count, items


def score_unsaved(
    obj: Model,
    *,
    tags: Iterable[str] = (),
    count: int = 5,
    user: Any = None,
    queryset: Narrowing = None,
) -> list[Any]:
    """The items most like an object that need not be saved. Reads every item: for scripts."""
    from django_jaccard_rec.pipeline.unsaved import nearest

    check_count(count)
    recommender = recommender_for(model_of(obj))
    ranking = {key: (Source.SIMILAR, score) for key, score in nearest(recommender, obj, tags)}
    return first_of(visible(recommender, user, queryset), ranking, count)


class _Prefetched(dict[tuple[Any, ...], tuple[int, list[Any]]]):
    def __reduce__(self) -> tuple[Any, ...]:
        # An object that goes into a cache must not bring back items hidden in the meantime.
        return _Prefetched, ()


def _question(obj: Model, target: Recommender, user: Any, queryset: Narrowing) -> tuple[Any, ...]:
    """All that a list depends on. QuerySets compare by identity."""
    return obj.pk, target, as_reader(user).pk, queryset


def _lists(
    source: Recommender,
    target: Recommender,
    owners: Sequence[Model],
    items: QuerySet[Any],
    count: int,
) -> list[list[Any]]:
    check = PartitionCheck(source, owners) if source.partition_by and target is source else None
    if check and len(check.deferred) > _MOST_DEFERRED:
        halves = owners[: len(owners) // 2], owners[len(owners) // 2 :]
        return [found for half in halves for found in _lists(source, target, half, items, count)]
    keys = [key_of(owner) for owner in owners]
    stored = item_lists(source, target.model, keys)
    rankings = [stored[key].ranking(Source.SIMILAR) for key in keys]
    if check is None and len(owners) == 1:
        lists = [first_of(items, rankings[0], count)]
    else:
        loaded = load(check.annotate(items) if check else items, set(chain(*rankings)))
        if check:
            rankings = [
                {
                    key: entry
                    for key, entry in ranking.items()
                    if key in loaded
                    and (entry[0] is Source.PINNED or check.matches(owner, loaded[key]))
                }
                for owner, ranking in zip(owners, rankings, strict=True)
            ]
        lists = [take(loaded, ranking, count) for ranking in rankings]
    if source.pad_related:
        short = [pair for pair in zip(keys, lists, strict=True) if len(pair[1]) < count]
        _pad(source, target, short, stored, items, count)
    return lists


def _pad(
    source: Recommender,
    target: Recommender,
    short: list[tuple[Key, list[Any]]],
    stored: dict[Key, OwnedList],
    items: QuerySet[Any],
    count: int,
) -> None:
    """Fill lists with popular items: one query for each partition, and two more."""
    partitions: dict[Key, Partition] = {}
    if short and source.partition_by and len(source.partition_by) == len(target.partition_by):
        owners = source.model._base_manager.filter(KeyIn("pk", [key for key, _ in short]))
        partitions = {row[0]: row[1:] for row in owners.values_list("pk", *source.partition_by)}
    # Enough to fill any of the lists after leaving out its owner and its blocks.
    enough = count + 1 + max((len(stored[key].blocks) for key, _ in short), default=0)
    best = {
        partition: popular(
            target.model, items.filter(within(target, [partition] if partition else [])), enough
        )
        for partition in {partitions.get(key) for key, _ in short}
    }
    loaded = load(items, set(chain(*best.values())))
    for key, found in short:
        unwanted = {*stored[key].blocks, *(item.pk for item in found)}
        if target is source:
            unwanted.add(key)
        ranking = {k: entry for k, entry in best[partitions.get(key)].items() if k not in unwanted}
        found += take(loaded, ranking, count - len(found))

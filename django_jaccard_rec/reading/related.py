"""Items related to an item."""

from collections.abc import Iterable, Sequence
from itertools import chain
from typing import Any

from django.db.models import Model

from django_jaccard_rec.db.aggregates import by_key
from django_jaccard_rec.db.keys import Key, key_of
from django_jaccard_rec.db.routing import is_at_home
from django_jaccard_rec.reading.combining import refill
from django_jaccard_rec.reading.instances import Source
from django_jaccard_rec.reading.popular import pad
from django_jaccard_rec.reading.reader import Draft, Place, Reader
from django_jaccard_rec.reading.stored import item_lists
from django_jaccard_rec.recommenders import Recommender
from django_jaccard_rec.recommenders.arguments import (
    as_objects,
    check_count,
    narrowed_to,
    recommender_of,
    target_of,
)
from django_jaccard_rec.recommenders.visibility import Narrowing, as_reader

_PREFETCHED = "_jaccard_rec_prefetched"


def related_items(
    obj: Model,
    *,
    count: int = 5,
    user: Any = None,
    queryset: Narrowing = None,
    model: type[Model] | str | None = None,
    name: str = "",
) -> list[Any]:
    """The items most like `obj` that `user` may see, best first.

    Args:
        obj: A saved object of a registered model.
        count: The most items to return.
        user: The reader, for `visible_to()`. `None` is an anonymous one.
        queryset: Narrows the items, and decides how they are loaded.
        model: The model of the items, if it is not that of `obj`: one of `relates_to`, or a child.
        name: The named list to read in place of the main one.
    """
    check_count(count)
    source = recommender_of(obj, name)
    target = target_of(source, model)
    queryset = narrowed_to(model, queryset, target)
    if prefetched := obj.__dict__.get(_PREFETCHED):
        fetched, items = prefetched.get(_question(obj, source, target, user, queryset), (-1, []))
        if count <= fetched:
            return list(items[:count])
    if not is_at_home(obj):
        return []
    return _lists(source, Reader(target, user, queryset, count), [key_of(obj)])[0]


def prefetch_related_items(
    objs: Iterable[Model],
    *,
    count: int = 5,
    user: Any = None,
    queryset: Narrowing = None,
    model: type[Model] | str | None = None,
    name: str = "",
) -> None:
    """Read the lists of all `objs` at once, and keep them on the objects.

    `count`, `user`, `queryset`, `model` and `name` are those of the `related_items` calls to come.
    """
    check_count(count)
    served = [(recommender_of(obj, name), obj) for obj in as_objects(objs)]
    for source, owners in by_key(pair for pair in served if is_at_home(pair[1])).items():
        target = target_of(source, model)
        narrowing = narrowed_to(model, queryset, target)
        lists = _lists(source, Reader(target, user, narrowing, count), [*map(key_of, owners)])
        for obj, items in zip(owners, lists, strict=True):
            prefetched = obj.__dict__.setdefault(_PREFETCHED, _Prefetched())
            prefetched[_question(obj, source, target, user, narrowing)] = count, items


def outside_list(
    source: Recommender, target: Recommender, owner: Model, keys: Sequence[Key]
) -> set[Key]:
    """Those of `target`'s keys that a partition or `same_as` keeps out of `owner`'s list."""
    reader = Reader(target, None)
    if not reader.columns:
        return set()
    (draft,) = _drafts(source, reader, [key_of(owner)])
    (owned,) = item_lists(source, target.model, [key_of(owner)]).values()
    reader.leave_out([(draft, owned.blocks, owned.pins)])
    places = reader.places([key for key in keys if key not in owned.blocks])
    return {key for key, place in places.items() if not draft.admits(place)}


class _Prefetched(dict[tuple[Any, ...], tuple[int, list[Any]]]):
    def __reduce__(self) -> tuple[Any, ...]:
        # An object that goes into a cache must not bring back items hidden in the meantime.
        return _Prefetched, ()


def _question(
    obj: Model, source: Recommender, target: Recommender, user: Any, queryset: Narrowing
) -> tuple[Any, ...]:
    """All that a list depends on. QuerySets compare by identity."""
    return obj.pk, source, target, as_reader(user).pk, queryset


def _lists(source: Recommender, reader: Reader, keys: Sequence[Key]) -> list[list[Any]]:
    stored = item_lists(source, reader.recommender.model, keys)
    rankings = [stored[key].ranking(Source.SIMILAR) for key in keys]
    if reader.columns and reader.recommender is source:
        # So the owners' places come at no extra query.
        reader.load(chain(keys, *(reader.likely(Draft(), ranking) for ranking in rankings)))
    drafts = _drafts(source, reader, keys)
    owned = zip(drafts, map(stored.__getitem__, keys), strict=True)
    reader.leave_out([(draft, each.blocks, each.pins) for draft, each in owned])
    lists = list(zip(drafts, rankings, strict=True))
    reader.fill(lists)
    if source.refill:
        refill(reader, lists)
    if source.pad_related:
        pad(reader, drafts)
    return [reader.finish(draft) for draft in drafts]


def _drafts(source: Recommender, reader: Reader, keys: Sequence[Key]) -> list[Draft]:
    is_own = reader.recommender is source
    drafts = [Draft({key} if is_own else set()) for key in keys]
    owners = reader if is_own or not reader.partition_columns else Reader(source, None)
    if owners.columns and owners.recommender is source:
        places = owners.places(keys)
        for key, draft in zip(keys, drafts, strict=True):
            own = [places[key]] if key in places else []
            draft.keep_beside(own if is_own else [_across(place, reader) for place in own])
    return drafts


def _across(place: Place, reader: Reader) -> Place:
    """As much of an item's place as another model's items can share."""
    shared = place.partition.keys() & reader.partition_columns.keys()
    return Place({name: place.partition[name] for name in sorted(shared)}, None)

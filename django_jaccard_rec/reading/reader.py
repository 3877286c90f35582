"""Turning rankings into the lists that one reader gets. Every kind of list ends here."""

from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import chain, islice
from typing import Any, NamedTuple

from django.core.exceptions import ImproperlyConfigured
from django.db.models import QuerySet

from django_jaccard_rec.db.by_key import load, load_with_values, values_by_key
from django_jaccard_rec.db.keys import Key
from django_jaccard_rec.reading.instances import Ranking, Source, with_score
from django_jaccard_rec.recommenders import Recommender
from django_jaccard_rec.recommenders.arguments import check_count
from django_jaccard_rec.recommenders.partitions import Partition, group_column, partition_columns
from django_jaccard_rec.recommenders.visibility import (
    Narrowing,
    as_reader,
    narrowed,
    public_items,
    shown_to,
)

_GROUP = "same_as"
_FEW = 40  # Loading so many items costs about as much as a query that chooses among them.


class Place(NamedTuple):
    """An item's partition, and its `same_as` group if it has one."""

    partition: Partition
    group: str | None


_ANYWHERE = Place({}, None)


@dataclass(slots=True)
class Draft:
    """A list being put together, with what may not enter it."""

    excluded: set[Key] = field(default_factory=set)
    partitions: list[Partition] = field(default_factory=lambda: [{}])  # `{}` matches any.
    groups: set[str] = field(default_factory=set)
    found: list[Any] = field(default_factory=list)

    def keep_beside(self, places: Collection[Place]) -> None:
        """Keep to the partitions of some items, and out of their groups."""
        self.partitions = list({repr(each.partition): each.partition for each in places}.values())
        self.groups.update(each.group for each in places if each.group)

    def admits(self, place: Place) -> bool:
        return place is _ANYWHERE or (
            place.group not in self.groups
            and any(agree(each, place.partition) for each in self.partitions)
        )


def agree(one: Partition, other: Partition) -> bool:
    return all(other.get(name, value) == value for name, value in one.items())


class Reader:
    """One call's view of a recommender's items: `shown` to the user, and narrowed to `items`."""

    def __init__(
        self, recommender: Recommender, user: Any, queryset: Narrowing = None, count: int = 0
    ) -> None:
        check_count(count)
        self.recommender, self.user, self.count = recommender, as_reader(user), count
        self.public, self.queryset = public_items(recommender), queryset
        self.shown = shown_to(recommender, self.public, self.user)
        self.items = narrowed(recommender, self.shown, queryset)
        self.partition_columns = partition_columns(recommender, self.public)
        self.columns = self.partition_columns
        if recommender.same_as:
            self.columns = {**self.columns, _GROUP: group_column(recommender)}
        self._reranks = getattr(recommender.rerank, "__func__", None) is not Recommender.rerank
        self._loaded: dict[Key, Any] = {}  # `None` for a key that is not among the items.
        self._places: dict[Key, Place] = {}

    def load(self, keys: Iterable[Key]) -> None:
        """Read the items with these keys, and their places, unless that has been done."""
        if wanted := dict.fromkeys(key for key in keys if key not in self._loaded):
            loaded = load_with_values(self.items, wanted, list(self.columns.values()))
            self._loaded |= wanted | {key: item for key, (item, _) in loaded.items()}
            if self.columns:
                self._places |= {key: self._place(values) for key, (_, values) in loaded.items()}

    def places(self, keys: Collection[Key], among: QuerySet[Any] | None = None) -> dict[Key, Place]:
        """The places of those of the keys that are `among` some items, or else that exist."""
        known = {}
        if among is None:
            among = self.recommender.model._base_manager.all()
            known = {key: self._places[key] for key in keys if key in self._places}
        missing = [key for key in keys if key not in known]
        rows = values_by_key(among, missing, list(self.columns.values()))
        return known | {key: self._place(row) for key, row in rows.items()}

    def leave_out(self, lists: Sequence[tuple[Draft, Collection[Key], Collection[Key]]]) -> None:
        """Keep some keys out of each draft, with all that is the same thing as one of them.

        The second keys are pins. To block one variant and pin another is to choose between them.
        """
        for draft, keys, _ in lists:
            draft.excluded.update(keys)
        if self.recommender.same_as:
            places = self.places({k for _, keys, pins in lists if keys for k in (*keys, *pins)})
            for draft, *both in lists:
                out, pinned = ({places[k].group for k in keys if k in places} for keys in both)
                draft.groups.update(filter(None, out - pinned))

    def room(self, draft: Draft) -> int:
        """How many more items the draft can use. `rerank` gets more than will be shown."""
        if self._reranks and self.count and not draft.found:
            return self.count + self.recommender.stored
        return max(self.count - len(draft.found), 0)

    def is_short(self, draft: Draft) -> bool:
        return len(draft.found) < self.count

    def fill(self, lists: Sequence[tuple[Draft, Ranking]]) -> None:
        """Add to each draft the best of its ranking that it admits, in one query as a rule."""
        if len(lists) == 1 and not self.columns:
            ((draft, ranking),) = lists
            keys, room = [key for key in ranking if key not in draft.excluded], self.room(draft)
            self._take(draft, ranking, keys, load(self.items, keys, room), room)
            return
        heads = [[*self.likely(draft, ranking)] for draft, ranking in lists]
        self.load(chain(*heads))
        rest = []
        for (draft, ranking), keys in zip(lists, heads, strict=True):
            if left := self._take(draft, ranking, keys, self._loaded, self.room(draft)):
                rest.append((draft, ranking, [k for k in ranking if k not in draft.excluded], left))
        self.load(key for _, _, keys, _ in rest for key in keys)
        for draft, ranking, keys, left in rest:
            self._take(draft, ranking, keys, self._loaded, left)

    def likely(self, draft: Draft, ranking: Ranking) -> Iterable[Key]:
        """The keys that fill the draft unless most are hidden, and so are worth loading first."""
        return islice((key for key in ranking if key not in draft.excluded), 2 * self.room(draft))

    def fill_from_many(self, lists: Sequence[tuple[Draft, Ranking]]) -> None:
        """`fill`, for rankings too long to load whole. Two queries as a rule."""
        if (len(lists) > 1 or self.columns) and sum(len(each) for _, each in lists) > _FEW:
            places = self.places({key for _, ranking in lists for key in ranking}, self.items)
            lists = [(draft, self._best(draft, ranking, places)) for draft, ranking in lists]
        self.fill(lists)

    def finish(self, draft: Draft) -> list[Any]:
        """The draft's items after the recommender's `rerank`, with pins first, cut to length."""
        if not self._reranks:
            return draft.found
        pins = [item for item in draft.found if item.rec_source == Source.PINNED]
        others = {item.pk: item for item in draft.found if item.rec_source != Source.PINNED}
        ordered = self.recommender.rerank(list(others.values()), self.user) if others else []
        if not isinstance(ordered, Iterable):
            raise ImproperlyConfigured(
                f"{type(self.recommender).__name__}.rerank() must return items, not {ordered!r}."
            )
        # Only what it was given, each once: anything else might be hidden.
        kept = [others.pop(item.pk) for item in ordered if item.pk in others]
        return [*pins, *kept][: self.count]

    def _take(
        self, draft: Draft, ranking: Ranking, keys: list[Key], loaded: Mapping[Key, Any], room: int
    ) -> int:
        """Returns how much of `room` is left."""
        for key in keys:
            if not room:
                break
            item, place = loaded.get(key), self._places.get(key, _ANYWHERE)
            if item is not None and draft.admits(place):
                draft.found.append(with_score(item, *ranking[key]))
                draft.excluded.add(key)
                if place.group:
                    draft.groups.add(place.group)
                room -= 1
        return room

    def _best(self, draft: Draft, ranking: Ranking, places: Mapping[Key, Place]) -> Ranking:
        firsts: dict[Any, Key] = {}
        for key in ranking:
            if key in places and key not in draft.excluded and draft.admits(places[key]):
                firsts.setdefault(places[key].group or (key,), key)
        return {key: ranking[key] for key in islice(firsts.values(), self.room(draft))}

    def _place(self, values: Sequence[Any]) -> Place:
        if not values:
            return _ANYWHERE
        partition = dict(zip(self.columns, values, strict=True))
        group = partition.pop(_GROUP, None)
        return Place(partition, None if group is None else str(group) or None)

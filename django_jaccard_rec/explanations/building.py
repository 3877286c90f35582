"""Building explanations: for one item, for a list on a page, or for a stored list in the admin."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any

from django.db.models import Model

from django_jaccard_rec.db.by_key import load, values_by_key
from django_jaccard_rec.db.keys import Key, key_of
from django_jaccard_rec.explanations.because import because_of
from django_jaccard_rec.explanations.results import Explanation, Part
from django_jaccard_rec.features.base import Comparison, Shared, Side, counterparts
from django_jaccard_rec.features.interactions import Dismissals
from django_jaccard_rec.limits import MAX_COUNT
from django_jaccard_rec.models import ListKind
from django_jaccard_rec.models.list_format import Entries
from django_jaccard_rec.reading.instances import Ranking, Source
from django_jaccard_rec.reading.interactions import chosen_by
from django_jaccard_rec.reading.personal import recommended_for
from django_jaccard_rec.reading.related import related_items
from django_jaccard_rec.reading.stored import OwnedList, item_lists, user_list
from django_jaccard_rec.recommenders import Recommender
from django_jaccard_rec.recommenders.arguments import (
    is_personal,
    model_of,
    recommender_of,
    target_of,
)
from django_jaccard_rec.recommenders.visibility import visible
from django_jaccard_rec.registry import recommender_for

_PERSONAL_PARTS = ("similar_users", "favourites", "popularity")


def explain(
    source: Any, item: Model, *, user: Any = None, as_item: bool = False, name: str = ""
) -> Explanation:
    """Why `item` is in a list. The result is false if it is not, or is hidden.

    Args:
        source: The object whose related items, or the user whose recommendations, are meant.
        item: The entry to explain.
        user: The reader of an object's list. `None` is an anonymous one.
        as_item: Take a user as `source` for an item, where the user model is registered.
        name: The named list to explain in place of the main one.
    """
    subject = _Subject(source, model_of(item), as_item, name)
    target = recommender_of(item, subject.target.name).model
    if subject.personal:
        read = partial(recommended_for, source, target, name=name)
    else:
        read = partial(related_items, source, user=user, model=target, name=name)
    # The list is read as any reader reads it, narrowed to this item, so the two cannot disagree.
    listed = read(count=1, queryset=target._base_manager.filter(pk=item.pk))
    if listed and listed[0].rec_source == Source.INDIRECT:
        # It may stand in only for the entries that this narrowing took away.
        whole = read(count=min(subject.recommender.stored, MAX_COUNT))
        listed = [each for each in whole if each.pk == listed[0].pk]
    add_explanations(source, target, listed, as_item=as_item, name=name)
    explanation: Explanation = listed[0].rec_explanation if listed else Explanation()
    return explanation


def add_explanations(
    source: Any,
    model: type[Model] | str | None,
    items: Sequence[Any],
    *,
    as_item: bool = False,
    name: str = "",
) -> None:
    """Set `rec_explanation` on what `related_items` or `recommended_for` gave for `source`."""
    if items:
        ranking = {item.pk: (Source(item.rec_source), item.rec_score) for item in items}
        explanations = _Subject(source, model, as_item, name).explanations(ranking)
        for item in items:
            item.rec_explanation = explanations[item.pk]


@dataclass(frozen=True, kw_only=True)
class InspectedEntry:
    key: Key
    item: Any  # None if it has been deleted.
    rank: int | None  # In the stored list, from 1. None for a pin or block outside it.
    pinned: bool
    blocked: bool
    hidden: bool  # From the list's user, or from the `user` who reads an item's list.
    favourited: bool
    dismissed: bool
    explanation: Explanation


@dataclass(frozen=True, kw_only=True)
class InspectedList:
    computed: bool
    entries: list[InspectedEntry]  # Pins, then the stored entries, then other blocks.


def inspect_list(
    source: Any,
    model: type[Model] | str | None = None,
    *,
    user: Any = None,
    as_item: bool = False,
    name: str = "",
) -> InspectedList:
    """A whole list with its hidden and blocked entries, in constant queries. For staff only."""
    subject = _Subject(source, model, as_item, name)
    owned, target = subject.stored(), subject.target.model
    stored_as = Source.RECOMMENDED if subject.personal else Source.SIMILAR
    ranking = OwnedList(entries=owned.entries, pins=owned.pins).ranking(stored_as)
    explanations = subject.explanations(ranking, owned)
    keys = list(dict.fromkeys([*ranking, *owned.blocks]))
    items = load(target._base_manager.all(), keys)
    shown = visible(subject.target, source if subject.personal else user)
    shown_keys = values_by_key(shown, keys)
    favourited, dismissed = (
        chosen_by(each, source, keys) if subject.personal else set()
        for each in (subject.target.fans, Dismissals(target))
    )
    ranks = {key: rank for rank, key in enumerate(owned.entries.keys, start=1)}
    entries = [
        InspectedEntry(
            key=key,
            item=items.get(key),
            rank=ranks.get(key),
            pinned=key in owned.pins,
            blocked=key in owned.blocks,
            hidden=key not in shown_keys,
            favourited=key in favourited,
            dismissed=key in dismissed,
            explanation=explanations.get(key, Explanation()),
        )
        for key in keys
    ]
    return InspectedList(computed=owned.computed, entries=entries)


class _Subject:
    """The item or user whose list is being explained."""

    def __init__(
        self, source: Any, model: type[Model] | str | None, as_item: bool, name: str
    ) -> None:
        self.source = source
        self.personal = is_personal(source, as_item)
        if self.personal:
            if model is None:
                raise TypeError("Name the model of the user's recommendations, as in model=Post.")
            self.recommender = self.target = recommender_for(model, name)
        else:
            self.recommender = recommender_of(source, name)
            self.target = target_of(self.recommender, model)

    def stored(self) -> OwnedList:
        model, key = self.recommender.model, key_of(self.source)
        if self.personal:
            return user_list(self.recommender, ListKind.RECOMMENDED, model, key)
        return item_lists(self.recommender, self.target.model, [key])[key]

    def explanations(
        self, ranking: Ranking, owned: OwnedList | None = None
    ) -> dict[Key, Explanation]:
        found = {key: Explanation(source=source.value) for key, (source, _) in ranking.items()}
        scored = [key for key, (_, score) in ranking.items() if score]
        if not scored:
            return found
        entries = (owned or self.stored()).entries
        positions = {key: position for position, key in enumerate(entries.keys)}
        because = because_of(self.target, self.source, scored) if self.personal else {}
        shared = [] if self.personal else self._shared(scored, entries, owned is not None)
        for key in scored:
            source, score = ranking[key]
            position = positions.get(key)
            # A run may have replaced the list since the ranking was read.
            is_stored = position is not None and entries.scores[position] == score
            scores = entries.parts(positions[key]) if is_stored else []
            if self.personal:
                parts = _personal_parts(scores or [0.0, score])
            else:
                terms = [each.get(key, Shared()) for each in shared]
                rest = "indirect" if source is Source.INDIRECT else "earlier"
                parts = _feature_parts(
                    self.recommender, Part(kind=rest, score=score), scores, terms
                )
            found[key] = Explanation(
                source=source.value,
                score=score,
                parts=parts,
                because=tuple(because.get(key, ())),
                verb=self.target.fans.verb,
            )
        return found

    def _shared(
        self, keys: Sequence[Key], entries: Entries, for_staff: bool
    ) -> list[dict[Key, Shared]]:
        own, target, shared = self.recommender, self.target, []
        places = {key: place for place, key in enumerate(entries.keys) if key in keys}
        noted = {key: entries.shared_words(place) for key, place in places.items()}
        parts = [entries.parts(place) for place in places.values()]
        # A feature that added nothing to any score is no reason, and so is not worth its queries.
        may_skip = not for_staff and [*map(len, parts)] == [len(own.features)] * len(keys)
        pairs = zip(own.features, counterparts(own, target), strict=True)
        for at, (feature, other) in enumerate(pairs):
            if other is None or (may_skip and not any(each[at] for each in parts)):
                shared.append({})
                continue
            sides = Side(own, feature, [key_of(self.source)]), Side(target, other, keys)
            stored = {key: Shared(*each[at]) for key, each in noted.items() if at in each}
            shared.append(feature.shared(Comparison(*sides, stored, for_staff)))
        return shared


def _personal_parts(scores: Sequence[float]) -> tuple[Part, ...]:
    pairs = zip(_PERSONAL_PARTS, scores, strict=False)
    return tuple(Part(kind=kind, score=score) for kind, score in pairs)


def _feature_parts(
    recommender: Recommender, whole: Part, scores: Sequence[float], shared: Sequence[Shared]
) -> tuple[Part, ...]:
    """`whole` holds the score if the stored list does not split it by these features."""
    features = recommender.features
    is_current = len(scores) == len(features)
    parts = tuple(
        Part(
            kind=feature.kind,
            score=scores[position] if is_current else 0.0,
            lookups=tuple(feature.lookups),
            feature=feature,
            count=terms.total,
            shared=terms.names,
        )
        for position, (feature, terms) in enumerate(zip(features, shared, strict=True))
    )
    return parts if is_current else (*parts, whole)

"""Building explanations: for one item, for a list on a page, or for a stored list in the admin."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any

from django.db.models import Model

from django_jaccard_rec.db.by_key import load, values_by_key
from django_jaccard_rec.db.keys import Key
from django_jaccard_rec.explanations.results import Explanation
from django_jaccard_rec.explanations.subject import Subject
from django_jaccard_rec.features.interactions import Dismissals
from django_jaccard_rec.limits import MAX_COUNT
from django_jaccard_rec.reading.instances import Source
from django_jaccard_rec.reading.interactions import chosen_by
from django_jaccard_rec.reading.personal import recommended_for
from django_jaccard_rec.reading.related import related_items
from django_jaccard_rec.reading.stored import OwnedList
from django_jaccard_rec.recommenders.arguments import (
    model_of,
    recommender_of,
)
from django_jaccard_rec.recommenders.visibility import visible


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
    subject = Subject(source, model_of(item), as_item, name)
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
        explanations = Subject(source, model, as_item, name).explanations(ranking)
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
    subject = Subject(source, model, as_item, name)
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

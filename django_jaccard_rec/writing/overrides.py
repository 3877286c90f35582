"""Editors' pins and blocks. They take effect at once, and no run touches them."""

from typing import Any

from django.db.models import Model

from django_jaccard_rec.db.keys import key_kind, key_of, link_type_id, root_model
from django_jaccard_rec.db.transactions import lock_item, writing
from django_jaccard_rec.models import Override
from django_jaccard_rec.recommenders.arguments import (
    is_personal,
    model_of,
    recommender_of,
    target_of,
)
from django_jaccard_rec.writing.links import missing_item, storable_key


def pin(source: Model, item: Model, *, name: str = "", as_item: bool = False) -> None:
    """Put `item` at the head of the list of `source`, an item or a user, after earlier pins.

    `name` picks a named list. `as_item` means a user's related users, not their recommendations.
    """
    _override(source, item, name, as_item, Override.Action.PIN)


def block(source: Model, item: Model, *, name: str = "", as_item: bool = False) -> None:
    """Keep `item` out of the list of `source`. `name` and `as_item` are as for `pin`."""
    _override(source, item, name, as_item, Override.Action.BLOCK)


def clear_override(source: Model, item: Model, *, name: str = "", as_item: bool = False) -> None:
    """Undo the pin or block of `item` in the list of `source`, if there is one.

    `name` and `as_item` are as for `pin`.
    """
    Override.objects.filter(**_columns(source, item, name, as_item)).delete()


def _override(
    source: Model, item: Model, name: str, as_item: bool, action: Override.Action
) -> None:
    columns = _columns(source, item, name, as_item)
    if is_personal(source, as_item):
        recommender_of(item, name)
    else:
        target_of(recommender_of(source, name), model_of(item))
        same_rows = root_model(source._meta.model) is root_model(item._meta.model)
        if same_rows and key_of(source) == key_of(item):
            raise ValueError(f"{item!r} cannot be {action.label} in its own list.")
    with writing(Override) as using:
        # Editors of one list take turns. In one order, so that they cannot wait for each other.
        for obj in sorted(
            [source, item], key=lambda obj: (link_type_id(model_of(obj)), key_of(obj))
        ):
            if not lock_item(model_of(obj), key_of(obj), using):
                raise missing_item(model_of(obj), key_of(obj))
        overrides = Override.objects.using(using)
        # Replaced rather than updated, since the order of the rows is the order of the pins.
        present = dict(overrides.filter(**columns).values_list("pk", "action"))
        if set(present.values()) != {action}:
            overrides.filter(pk__in=present).delete()
            overrides.create(**columns, action=action)


def _columns(source: Model, item: Model, name: str, as_item: bool) -> dict[str, Any]:
    source_key, item_key = storable_key(source), storable_key(item)
    model = item._meta.model
    columns = {
        "name": name,
        "content_type_id": link_type_id(model),
        key_kind(model).column: item_key,
    }
    if is_personal(source, as_item):
        return {**columns, "user_id": source_key}
    model = source._meta.model
    return {
        **columns,
        "source_type_id": link_type_id(model),
        key_kind(model).source_column: source_key,
    }

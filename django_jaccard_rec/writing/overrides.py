"""Editors' pins and blocks. They take effect at once, and no run touches them."""

from typing import Any

from django.db.models import Model

from django_jaccard_rec.db.keys import key_of, link_type_id, root_model
from django_jaccard_rec.db.transactions import lock_item, writing
from django_jaccard_rec.models import Override
from django_jaccard_rec.recommenders.arguments import is_personal, model_of, target_of
from django_jaccard_rec.registry import find_recommender, recommender_for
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
    """Undo a pin or a block, if there is one. Takes the arguments that made it."""
    Override.objects.filter(**_columns(source, item, name, as_item)).delete()


def _override(
    source: Model, item: Model, name: str, as_item: bool, action: Override.Action
) -> None:
    columns = _columns(source, item, name, as_item)
    if is_personal(source, as_item):
        recommender_for(model_of(item), name)
    else:
        owner = recommender_for(model_of(source), name)
        if find_recommender(model_of(item), name) is not owner:
            target_of(owner, model_of(item))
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
        overrides.filter(**columns).exclude(action=action).delete()
        overrides.bulk_create([Override(**columns, action=action)], ignore_conflicts=True)


def _columns(source: Model, item: Model, name: str, as_item: bool) -> dict[str, Any]:
    source_key, item_key = storable_key(source), storable_key(item)
    columns = {
        "item_type_id": link_type_id(item._meta.model),
        "item_key": str(item_key),
        "name": name,
    }
    if is_personal(source, as_item):
        return {**columns, "user_id": source_key}
    source_type = link_type_id(source._meta.model)
    return {**columns, "source_type_id": source_type, "source_key": str(source_key)}

"""Editors' pins and blocks. They take effect at once, and no run touches them."""

from typing import Any

from django.db.models import Model

from django_jaccard_rec.db.keys import key_of, link_type_id, root_model
from django_jaccard_rec.models import Override
from django_jaccard_rec.recommenders.arguments import is_personal, recommender_of, target_of
from django_jaccard_rec.writing.links import lock_item, writing


def pin(source: Model, item: Model, *, as_item: bool = False) -> None:
    """Put `item` at the head of the list of an item or a user, after earlier pins."""
    _override(source, item, as_item, Override.Action.PIN)


def block(source: Model, item: Model, *, as_item: bool = False) -> None:
    """Keep `item` out of the list of an item or a user."""
    _override(source, item, as_item, Override.Action.BLOCK)


def clear_override(source: Model, item: Model, *, as_item: bool = False) -> None:
    """Undo a pin or a block, if there is one."""
    Override.objects.filter(**_columns(source, item, as_item)).delete()


def _override(source: Model, item: Model, as_item: bool, action: Override.Action) -> None:
    columns = _columns(source, item, as_item)
    target = recommender_of(item)
    if not is_personal(source, as_item):
        target_of(recommender_of(source), target.model)
        same_rows = root_model(source._meta.model) is root_model(item._meta.model)
        if same_rows and key_of(source) == key_of(item):
            raise ValueError(f"{item!r} cannot be {action.label} in its own list.")
    with writing(Override) as using:
        # On MySQL, editors who delete and insert the same row at once would deadlock.
        lock_item(source._meta.model, key_of(source), using)
        overrides = Override.objects.using(using)
        # Replaced rather than updated, since the order of the rows is the order of the pins.
        overrides.filter(**columns).exclude(action=action).delete()
        overrides.bulk_create([Override(**columns, action=action)], ignore_conflicts=True)


def _columns(source: Model, item: Model, as_item: bool) -> dict[str, Any]:
    source_key, item_key = key_of(source), key_of(item)
    columns = {"item_type_id": link_type_id(item._meta.model), "item_key": str(item_key)}
    if is_personal(source, as_item):
        return {**columns, "user_id": source_key}
    source_type = link_type_id(source._meta.model)
    return {**columns, "source_type_id": source_type, "source_key": str(source_key)}

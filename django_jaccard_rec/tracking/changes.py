"""Marking items as changed, for `recompute_recommendations --changed`."""

from collections.abc import Collection

from django.db import connections, router
from django.db.models import Model
from django.utils import timezone

from django_jaccard_rec.db.bulk import insert_rows
from django_jaccard_rec.db.keys import Key, key_kind, root_model, type_id
from django_jaccard_rec.limits import MAX_KEY_LENGTH
from django_jaccard_rec.models import Change
from django_jaccard_rec.registry import recommender_for, recommenders
from django_jaccard_rec.tracking.scheduling import refresh_on_commit

# Past this many, reading every item again is as quick as reading them one by one.
_MOST_KEYS = 200


def mark_changed(model: type[Model] | None, keys: Collection[Key] | None = None) -> None:
    """Mark some objects of `model`, any of them (no keys) or anything at all (no model).

    Costs one query, inside the caller's transaction, so a rollback leaves nothing.
    """
    if keys is not None and not keys:
        return
    using = router.db_for_write(Change)
    marks: list[tuple[int, str, str]] = []
    for recommender in recommenders.values():
        targets = [recommender_for(target).model for target in recommender.relates_to]
        if model is None or any(share_rows(model, target) for target in targets):
            marks.append((type_id(recommender.model), recommender.name, ""))
        elif share_rows(model, recommender.model):
            marks.extend(
                (type_id(recommender.model), recommender.name, text) for text in _texts(model, keys)
            )
        else:
            continue
        refresh_on_commit(recommender.label, using)
    if marks:
        now = connections[using].ops.adapt_datetimefield_value(timezone.now())
        insert_rows(
            Change, ["model", "name", "key", "created"], [(*m, now) for m in marks], using=using
        )


def _texts(model: type[Model], keys: Collection[Key] | None) -> list[str]:
    """The keys as a run will parse them. A blank stands for any item."""
    if keys is None or len(keys) > _MOST_KEYS:
        return [""]
    # The site's save must not fail for an odd key, and nor must every later run.
    try:
        texts = [str(key_kind(model).parse(key)) for key in keys]
    except (AttributeError, TypeError, ValueError):
        return [""]
    return [text if len(text) <= MAX_KEY_LENGTH else "" for text in texts]


def share_rows(one: type[Model], other: type[Model]) -> bool:
    return root_model(one) is root_model(other)

"""Marking items as changed, for `recompute_recommendations --changed`."""

from collections.abc import Collection

from django.db import connections, router
from django.db.models import Model
from django.utils import timezone

from django_jaccard_rec.bulk import insert_rows
from django_jaccard_rec.debounce import refresh_on_commit
from django_jaccard_rec.keys import Key, root_model, type_id
from django_jaccard_rec.limits import MAX_KEY_LENGTH
from django_jaccard_rec.models import Change
from django_jaccard_rec.registry import recommender_for, recommenders

# Past this many, reading every item again is as quick as reading them one by one.
_MOST_KEYS = 200


def mark_changed(model: type[Model] | None, keys: Collection[Key] | None = None) -> None:
    """Mark some objects of `model`, any of them (no keys) or anything at all (no model).

    Costs one query, inside the caller's transaction, so a rollback leaves nothing.
    """
    texts = [""] if keys is None or len(keys) > _MOST_KEYS else [str(key) for key in keys]
    # No list can be stored under a longer key, but the site's save must not fail for it.
    texts = [text if len(text) <= MAX_KEY_LENGTH else "" for text in texts]
    using = router.db_for_write(Change)
    marks: list[tuple[int, str]] = []
    for recommender in recommenders.values():
        targets = [recommender_for(target).model for target in recommender.relates_to]
        if model is None or any(share_rows(model, target) for target in targets):
            marks.append((type_id(recommender.model), ""))
        elif share_rows(model, recommender.model):
            marks.extend((type_id(recommender.model), text) for text in texts)
        else:
            continue
        refresh_on_commit(recommender.model, using)
    if marks and texts:
        now = connections[using].ops.adapt_datetimefield_value(timezone.now())
        insert_rows(Change, ["model", "key", "created"], [(*m, now) for m in marks], using=using)


def share_rows(one: type[Model], other: type[Model]) -> bool:
    return root_model(one) is root_model(other)

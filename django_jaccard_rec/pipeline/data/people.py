"""The users whose behaviour does not count."""

from collections.abc import Iterator
from typing import Any

from django.contrib.auth import get_user_model
from django.db import router
from django.db.models import Exists, OuterRef

from django_jaccard_rec.db.keys import Key
from django_jaccard_rec.features.interactions import Interactions, inactive_rows
from django_jaccard_rec.recommenders import Recommender

_USERS_PER_QUERY = 5000


def sources_of(recommender: Recommender) -> list[Interactions]:
    """The favourites, and then every other source that a feature reads."""
    others = (feature.interactions(recommender) for feature in recommender.features)
    return list(dict.fromkeys([recommender.fans, *filter(None, others)]))


def inactive_users(recommender: Recommender) -> list[Key]:
    """The keys, ascending, of the inactive users who have done anything with its items."""
    return sorted(set(_inactive(recommender)))


def _inactive(recommender: Recommender) -> Iterator[Key]:
    model: Any = get_user_model()
    if getattr(model, "is_active", True) is True:
        return
    inactive = inactive_rows()
    users = model._base_manager.order_by("pk") if inactive is None else inactive
    users = users.using(router.db_for_write(model))
    sources = sources_of(recommender)
    for relation in (each for source in sources for each in source.relations(by_item=False)):
        if not relation.has_users:
            continue
        actors = users.filter(Exists(relation.with_users().filter(user_key=OuterRef("pk"))))
        if inactive is not None:
            yield from actors.values_list("pk", flat=True)
            continue
        page = list(actors[:_USERS_PER_QUERY])
        while page:
            yield from (user.pk for user in page if not user.is_active)
            page = list(actors.filter(pk__gt=page[-1].pk)[:_USERS_PER_QUERY])

"""One user's recommendations and similar users."""

from typing import Any

from django.contrib.auth import get_user_model
from django.db.models import Model, Q, QuerySet

from django_jaccard_rec.db.keys import Key, key_of
from django_jaccard_rec.models import ListKind
from django_jaccard_rec.reading.basket import combined
from django_jaccard_rec.reading.instances import Source, first_of, load, take
from django_jaccard_rec.reading.interactions import (
    favourites_by,
    newest_favourites,
    without_dismissed,
    without_favourites,
)
from django_jaccard_rec.reading.partitions import within
from django_jaccard_rec.reading.popular import popular
from django_jaccard_rec.reading.stored import user_list
from django_jaccard_rec.recommenders import Recommender
from django_jaccard_rec.recommenders.arguments import check_count, narrowed_to
from django_jaccard_rec.recommenders.visibility import Narrowing, as_reader, visible
from django_jaccard_rec.registry import recommender_for

# A short list is filled from this many of the newest favourites, and from this many partitions.
_FAVOURITES_READ = 20
_PARTITIONS_READ = 200


def recommended_for(
    user: Any, model: type[Model] | str, *, count: int = 5, queryset: Narrowing = None
) -> list[Any]:
    """The items that `user` is most likely to favourite next, best first."""
    check_count(count)
    recommender = recommender_for(model)
    items = visible(recommender, user, narrowed_to(model, queryset))
    model = recommender.model
    if not as_reader(user).is_authenticated:
        ranking = popular(model, items, count) if recommender.pad_recommended else {}
        return first_of(items, ranking, count)
    items = without_dismissed(recommender, user, without_favourites(recommender, user, items))
    owned = user_list(recommender, ListKind.RECOMMENDED, model, key_of(user))
    found = first_of(items, owned.ranking(Source.RECOMMENDED), count)
    if len(found) < count and recommender.pad_recommended:
        items = items.filter(_in_partitions_of(recommender, user))
        for fill in (_like_favourites, _popular):
            if len(found) < count:
                unwanted = {*owned.blocks, *(item.pk for item in found)}
                found += fill(recommender, user, items, unwanted, count - len(found))
    return found


def similar_users(user: Any, model: type[Model] | str, *, count: int = 5) -> list[Any]:
    """The active users whose favourites are most like those of `user`. Not for public pages."""
    check_count(count)
    recommender, user_model = recommender_for(model), get_user_model()
    if not as_reader(user).is_authenticated:
        return []
    owned = user_list(recommender, ListKind.SIMILAR_USERS, user_model, key_of(user))
    users = load(user_model._default_manager.all(), owned.entries.keys)
    # Tested here, since a user model's `is_active` need not be a column.
    active = {key: other for key, other in users.items() if other.is_active}
    return take(active, owned.ranking(Source.SIMILAR), count)


def _in_partitions_of(recommender: Recommender, user: Any) -> Q:
    if not recommender.partition_by:
        return Q()
    keys = favourites_by(recommender, user).values("item_key")
    favourites = recommender.model._base_manager.filter(pk__in=keys).order_by()
    partitions = favourites.values_list(*recommender.partition_by).distinct()
    return within(recommender, partitions[:_PARTITIONS_READ])


def _like_favourites(
    recommender: Recommender, user: Any, items: QuerySet[Any], unwanted: set[Key], count: int
) -> list[Any]:
    keys = newest_favourites(recommender, user, visible(recommender, user), _FAVOURITES_READ)
    # What was pinned beside a favourite was not pinned for this user, so it loses that name.
    ranking = {
        key: (Source.LIKE_FAVOURITES, score)
        for key, (_, score) in combined(recommender, keys).items()
        if key not in unwanted
    }
    return first_of(items, ranking, count)


def _popular(
    recommender: Recommender, user: Any, items: QuerySet[Any], unwanted: set[Key], count: int
) -> list[Any]:
    return first_of(items, popular(recommender.model, items, count, excluding=unwanted), count)

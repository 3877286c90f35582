"""One user's recommendations and similar users."""

from typing import Any

from django.contrib.auth import get_user_model
from django.db.models import Model

from django_jaccard_rec.db.keys import Key, key_of
from django_jaccard_rec.features.interactions import Dismissals
from django_jaccard_rec.models import ListKind
from django_jaccard_rec.reading.combining import refill
from django_jaccard_rec.reading.following import FAVOURITES_READ, like_favourites, up_to_date
from django_jaccard_rec.reading.instances import Source, with_score
from django_jaccard_rec.reading.interactions import chosen_by, newest_keys, without
from django_jaccard_rec.reading.partitions import Within, keep_within
from django_jaccard_rec.reading.popular import pad
from django_jaccard_rec.reading.reader import Draft, Reader
from django_jaccard_rec.reading.stored import user_list
from django_jaccard_rec.reading.support import active_users
from django_jaccard_rec.recommenders.arguments import check_count, narrowed_to
from django_jaccard_rec.recommenders.visibility import Narrowing, as_reader
from django_jaccard_rec.registry import recommender_for


def recommended_for(
    user: Any,
    model: type[Model] | str,
    *,
    count: int = 5,
    queryset: Narrowing = None,
    name: str = "",
    within: Within = None,
) -> list[Any]:
    """The items that `user` is most likely to favourite next, best first.

    Args:
        user: The reader. `None` is an anonymous one, who gets popular items.
        model: A registered model, or a label such as "blog.Post".
        count: The most items to return.
        queryset: Narrows the items, and decides how they are loaded.
        name: The named list to read in place of the main one.
        within: An object whose partition the list keeps to. In a partitioned model, a reader
            with no favourites gets nothing unless this or `queryset` names one partition.
    """
    recommender = recommender_for(model, name)
    reader = Reader(recommender, user, narrowed_to(model, queryset, recommender), count)
    draft = Draft()
    if reader.user.is_authenticated:
        _fill(reader, draft, within)
    else:
        keep_within(reader, draft, within)
    if recommender.pad_recommended:
        pad(reader, [draft])
    return reader.finish(draft)


def similar_users(
    user: Any, model: type[Model] | str, *, count: int = 5, name: str = ""
) -> list[Any]:
    """The active users whose favourites are most like those of `user`. Not for public pages.

    `model`, `count` and `name` are as in `recommended_for`.
    """
    check_count(count)
    recommender = recommender_for(model, name)
    if not as_reader(user).is_authenticated:
        return []
    owned = user_list(recommender, ListKind.SIMILAR_USERS, get_user_model(), key_of(user))
    users = active_users(owned.entries.keys)
    found = [(users[key], score) for key, score in owned.unblocked() if key in users]
    return [with_score(other, Source.SIMILAR, score) for other, score in found[:count]]


def leave_out_dismissed(reader: Reader, draft: Draft) -> None:
    """Keep what the reader dismissed out of a draft, with all that is the same thing."""
    dismissals = Dismissals(reader.recommender.model)
    reader.items = without(dismissals, reader.user, reader.items)
    if reader.recommender.same_as:
        reader.leave_out([(draft, newest_keys(dismissals, reader.user, None), ())])


def _fill(reader: Reader, draft: Draft, within: Within) -> None:
    recommender = reader.recommender
    owned = user_list(recommender, ListKind.RECOMMENDED, recommender.model, key_of(reader.user))
    favourites = _leave_out_favourites(reader, draft)
    keep_within(reader, draft, within)
    leave_out_dismissed(reader, draft)
    reader.leave_out([(draft, owned.blocks, owned.pins)])
    ranking = up_to_date(reader, owned, favourites)
    reader.fill_from_many([(draft, ranking)])
    if recommender.pad_recommended and reader.is_short(draft):
        reader.fill_from_many([(draft, like_favourites(reader, favourites))])
        if recommender.refill:
            refill(reader, [(draft, ranking)])


def _leave_out_favourites(reader: Reader, draft: Draft) -> list[Key]:
    """The reader's newest favourites. The draft keeps to their partitions."""
    favourites = newest_keys(reader.recommender.fans, reader.user, FAVOURITES_READ)
    draft.excluded.update(favourites)
    if len(favourites) == FAVOURITES_READ:
        reader.items = without(reader.recommender.fans, reader.user, reader.items)
        if reader.recommender.same_as:
            reader.leave_out([(draft, chosen_by(reader.recommender.fans, reader.user), ())])
    if reader.columns and (places := reader.places(favourites)):
        draft.keep_beside(places.values())
    return favourites

"""The items that most people have favourited, read or bought."""

from collections.abc import Iterable
from datetime import timedelta
from typing import Any

from django.db.models import Exists, F, Model, OuterRef, QuerySet
from django.utils import timezone

from django_jaccard_rec.db.aggregates import by_key
from django_jaccard_rec.db.joins import SameKey
from django_jaccard_rec.db.keys import key_kind, type_id
from django_jaccard_rec.db.ordering import ascending
from django_jaccard_rec.limits import POPULAR_WINDOWS
from django_jaccard_rec.models import PopularItem
from django_jaccard_rec.reading.instances import Ranking, Source
from django_jaccard_rec.reading.partitions import (
    Within,
    in_partitions,
    keep_within,
    known_partitions,
)
from django_jaccard_rec.reading.reader import Draft, Reader
from django_jaccard_rec.recommenders.arguments import narrowed_to
from django_jaccard_rec.recommenders.visibility import Narrowing
from django_jaccard_rec.registry import recommender_for

_SPARE = 10


def popular_items(
    model: type[Model] | str,
    days: int | None = None,
    *,
    count: int = 5,
    user: Any = None,
    queryset: Narrowing = None,
    name: str = "",
    within: Within = None,
) -> list[Any]:
    """The items that most people favourited, visited or bought, as of the last run.

    Args:
        model: A registered model, or a label such as "blog.Post".
        days: Count only so many recent days, from 1 to 365. The default is all time.
        count: The most items to return.
        user: The reader, for `visible_to()`. `None` is an anonymous one.
        queryset: Narrows the items, and decides how they are loaded.
        name: The named list whose sources of behaviour count.
        within: An object that says which partition is meant. A partitioned model gives
            nothing unless this or `queryset` does.
    """
    if days is not None and (not isinstance(days, int) or isinstance(days, bool)):
        raise TypeError(f"days must be a whole number, such as days=7, not {days!r}.")
    if days is not None and not 1 <= days <= POPULAR_WINDOWS[-1]:
        raise ValueError(f"days must be from 1 to {POPULAR_WINDOWS[-1]}, not {days}.")
    recommender = recommender_for(model, name)
    reader = Reader(recommender, user, narrowed_to(model, queryset, recommender), count)
    draft = Draft()
    keep_within(reader, draft, within)
    pad(reader, [draft], days=days, order="-fans")
    return reader.finish(draft)


def pad(
    reader: Reader, drafts: Iterable[Draft], *, days: int | None = None, order: str = "-score"
) -> None:
    """Fill short drafts with popular items, in about one query for each partition and one more."""
    short = [draft for draft in drafts if reader.is_short(draft)]
    if not short:
        return
    rows = _rows(reader, days, order)
    if not reader.partition_columns and reader.queryset is None:
        # Most readers may see nearly all, and a query that leaves out the rest is slow to build.
        enough = _enough(reader, short) + _SPARE
        ranking = _ranking(reader, rows, enough)
        reader.fill([(draft, ranking) for draft in short])
        short = [draft for draft in short if reader.is_short(draft) and len(ranking) == enough]
    lists: list[tuple[Draft, Ranking]] = []
    same_key = SameKey(F("pk"), OuterRef(key_kind(reader.recommender.model).column))
    for alike in by_key((repr(draft.partitions), draft) for draft in short).values():
        if partitions := known_partitions(reader, alike[0].partitions):
            shown = rows.filter(Exists(in_partitions(reader, partitions).filter(same_key)))
            ranking = _ranking(reader, shown, _enough(reader, alike))
            lists += [(draft, ranking) for draft in alike]
    reader.fill(lists)


def _enough(reader: Reader, drafts: list[Draft]) -> int:
    # Twice the room, for items that have become one thing since the run.
    return max(2 * reader.room(each) + len(each.excluded) + len(each.groups) for each in drafts)


def _rows(reader: Reader, days: int | None, order: str) -> QuerySet[Any]:
    model = reader.recommender.model
    own = {"model": type_id(model), "name": reader.recommender.name}
    conditions: dict[str, Any] = {**own, "days": 0}
    if days:
        # Runs count a few windows. The next longer one ranks the items that qualify in this one.
        window = next(window for window in POPULAR_WINDOWS if window >= days)
        # Of windows with the same counts, only the shortest is stored.
        stored = PopularItem.objects.filter(**own, days__range=(1, window)).order_by("-days")
        conditions["days"] = stored.values("days")[:1]
        conditions["backed_at__gte"] = timezone.now() - timedelta(days=days)
    fewest = reader.recommender.scoring.min_people  # Rows from an earlier rule may have fewer.
    rows = PopularItem.objects.filter(fans__gte=fewest, **conditions)
    return rows.order_by(order, ascending(key_kind(model), rows.db))


def _ranking(reader: Reader, rows: QuerySet[Any], count: int) -> Ranking:
    keys = rows.values_list(key_kind(reader.recommender.model).column, flat=True)[:count]
    # A row from before the model's kind of key changed has none of the new kind.
    return dict.fromkeys((key for key in keys if key is not None), (Source.POPULAR, 0.0))

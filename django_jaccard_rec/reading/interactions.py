"""What one user has favourited and dismissed."""

from collections.abc import Iterable
from typing import Any

from django.db import connections, router
from django.db.models import Exists, F, Lookup, Model, OuterRef, QuerySet

from django_jaccard_rec.db.by_key import load
from django_jaccard_rec.db.joins import SameKey
from django_jaccard_rec.db.keys import Key, KeyIn, key_kind, key_of, link_type_id
from django_jaccard_rec.db.look_ups import fetch
from django_jaccard_rec.features.interactions import Dismissals, Interactions, OwnFavourites
from django_jaccard_rec.models import Dismissal, Favourite
from django_jaccard_rec.recommenders import Recommender
from django_jaccard_rec.recommenders.arguments import check_count, narrowed_to
from django_jaccard_rec.recommenders.visibility import Narrowing, as_reader, visible
from django_jaccard_rec.registry import recommender_for

_SPARE = 20
_LINKS: dict[type[Interactions], Any] = {OwnFavourites: Favourite, Dismissals: Dismissal}


def favourites_of(
    user: Any,
    model: type[Model] | str,
    *,
    count: int | None = None,
    queryset: Narrowing = None,
    name: str = "",
) -> list[Any]:
    """The user's favourites that they may still see, newest first.

    Args:
        user: Whose favourites. `None` or an anonymous user has none.
        model: A registered model, or a label such as "blog.Post".
        count: The most items to return. The default is all.
        queryset: Narrows the items, and decides how they are loaded.
        name: The named list whose `favourites` and visibility apply.
    """
    recommender = recommender_for(model, name)
    queryset = narrowed_to(model, queryset, recommender)
    return _listed(recommender, recommender.fans, user, queryset, count)


def dismissals_of(
    user: Any,
    model: type[Model] | str,
    *,
    count: int | None = None,
    queryset: Narrowing = None,
    name: str = "",
) -> list[Any]:
    """The items that the user dismissed and may still see, newest first.

    `user`, `model`, `count`, `queryset` and `name` are as in `favourites_of`.
    """
    recommender = recommender_for(model, name)
    queryset = narrowed_to(model, queryset, recommender)
    return _listed(recommender, Dismissals(recommender.model), user, queryset, count)


def chosen_by(source: Interactions, user: Any, among: Iterable[Key] | None = None) -> set[Key]:
    """The keys of all the user's favourites or dismissals, or of those `among` some keys."""
    only = [] if among is None else [KeyIn("item_key", among)]
    parts = (rows.filter(*only) for rows in _rows_of(source, user, by_item=bool(only)))
    return {key for rows in parts for key in rows.values_list("item_key", flat=True)}


def newest_keys(
    source: Interactions, user: Any, count: int | None, among: QuerySet[Any] | None = None
) -> list[Key]:
    """The keys of the user's `count` newest favourites or dismissals `among` some items."""
    if among is None and type(source) in _LINKS:
        return _newest_links(_LINKS[type(source)], source.model, user, count)
    parts = _rows_of(source, user, by_item=False)
    if among is not None:
        is_among = Exists(among.filter(SameKey(F("pk"), OuterRef("item_key"))))
        parts = [rows.filter(is_among) for rows in parts]
    order = [F("time").desc(nulls_last=True)] if source.has_times else []
    newest: list[tuple[Key, Any]] = []
    for rows in parts:
        rows = rows.order_by(*order, "-sequence").values_list("item_key", "time")
        pairs = list(rows[:count])
        if len(dict(pairs)) < len(pairs) == count:
            pairs = list(rows)  # An item that was bought twice took two places.
        newest += pairs
    if len(parts) > 1:
        # As text, since one path may give dates and another none.
        newest.sort(key=lambda pair: str(pair[1] or ""), reverse=True)
    return list(dict.fromkeys(key for key, _ in newest))[:count]


def without(source: Interactions, user: Any, items: QuerySet[Any]) -> QuerySet[Any]:
    """The items that are not among the user's favourites or dismissals."""
    if type(source) in _LINKS:
        return items.filter(_Unlinked(_LINKS[type(source)], source.model, user))
    parts = _rows_of(source, user, by_item=True)
    return items.filter(*[~Exists(rows.filter(item_key=OuterRef("pk"))) for rows in parts])


def _listed(
    recommender: Recommender,
    source: Interactions,
    user: Any,
    queryset: Narrowing,
    count: int | None,
) -> list[Any]:
    if count is not None:
        check_count(count)
    items = visible(recommender, user, queryset)
    if not as_reader(user).is_authenticated:
        return []
    # Few are hidden as a rule, and the query that leaves them out is slow to build.
    read = count and count + _SPARE
    keys = newest_keys(source, user, read)
    loaded = load(items, keys, count)
    if count and len(loaded) < count and len(keys) == read:
        keys = newest_keys(source, user, count, items)
        loaded = load(items, keys)
    return [loaded[key] for key in keys if key in loaded][:count]


def _rows_of(source: Interactions, user: Any, *, by_item: bool) -> list[QuerySet[Any]]:
    return [each.rows.filter(actor_key=key_of(user)) for each in source.relations(by_item=by_item)]


def _links_sql(connection: Any, link: Any, model: type[Model], user: Any) -> tuple[str, list[Any]]:
    """Written out, since every personal list needs it and the ORM takes longer than the query."""
    # No alias, which could shadow a site's table of that name.
    table = connection.ops.quote_name(link._meta.db_table)
    user_key = link._meta.get_field("user").get_db_prep_value(key_of(user), connection)
    return f"{table} WHERE content_type_id = %s AND user_id = %s", [link_type_id(model), user_key]


def _newest_links(link: Any, model: type[Model], user: Any, count: int | None) -> list[Key]:
    connection, kind = connections[router.db_for_read(link)], key_kind(model)
    links, params = _links_sql(connection, link, model, user)
    sql = f"SELECT {kind.column} FROM {links} ORDER BY created DESC, id DESC"
    sql += "" if count is None else f" LIMIT {count:d}"
    return [kind.parse(key) for (key,) in fetch(connection, sql, params) if key is not None]


class _Unlinked(Lookup):
    """Matches the items that the user has no such link to."""

    prepare_rhs = False

    def __init__(self, link: Any, model: type[Model], user: Any) -> None:
        super().__init__(F("pk"), (link, model, user))

    def as_sql(self, compiler: Any, connection: Any) -> tuple[str, tuple[Any, ...]]:
        links, params = _links_sql(connection, *self.rhs)
        link, model, _ = self.rhs
        column = link._meta.get_field(key_kind(model).column).cached_col
        same, _ = compiler.compile(SameKey(column, self.lhs))
        return f"NOT EXISTS (SELECT 1 FROM {links} AND {same})", (*params,)

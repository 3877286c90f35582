"""What one user has favourited and dismissed."""

from typing import Any

from django.db.models import Exists, F, Lookup, Model, OuterRef, QuerySet

from django_jaccard_rec.db.keys import Key, key_kind, key_of, link_type_id
from django_jaccard_rec.models import Dismissal, Favourite
from django_jaccard_rec.reading.instances import load
from django_jaccard_rec.recommenders import Recommender
from django_jaccard_rec.recommenders.arguments import check_count, narrowed_to
from django_jaccard_rec.recommenders.visibility import Narrowing, as_reader, visible
from django_jaccard_rec.registry import recommender_for


def favourites_of(
    user: Any, model: type[Model] | str, *, count: int | None = None, queryset: Narrowing = None
) -> list[Any]:
    """The user's favourites that they may still see, newest first."""
    if count is not None:
        check_count(count)
    recommender = recommender_for(model)
    items = visible(recommender, user, narrowed_to(model, queryset))
    if not as_reader(user).is_authenticated:
        return []
    keys = newest_favourites(recommender, user, items, count)
    loaded = load(items, keys)
    return [loaded[key] for key in keys if key in loaded]


def favourites_by(recommender: Recommender, user: Any) -> QuerySet[Any]:
    return recommender.fans.querysets()[0].filter(actor_key=key_of(user))


def dismissals_by(recommender: Recommender, user: Any) -> QuerySet[Any]:
    rows = Dismissal.objects.of_model(recommender.model).filter(user=key_of(user))
    return rows.annotate(item_key=F("item_key"))


def keys_of(rows: QuerySet[Any]) -> set[Key]:
    """The items of some favourites or dismissals."""
    return set(rows.values_list("item_key", flat=True))


def newest_favourites(
    recommender: Recommender, user: Any, items: QuerySet[Any], count: int | None
) -> list[Key]:
    """The keys of the user's newest favourites among `items`."""
    rows = favourites_by(recommender, user).filter(Exists(items.filter(pk=OuterRef("item_key"))))
    rows = rows.order_by(*(["-time"] if recommender.fans.has_times else []), "-sequence")
    return list(dict.fromkeys(rows.values_list("item_key", flat=True)[:count]))


def without_favourites(recommender: Recommender, user: Any, items: QuerySet[Any]) -> QuerySet[Any]:
    if recommender.favourites is None:
        return items.filter(_Unlinked(Favourite, recommender.model, user))
    return items.filter(~Exists(favourites_by(recommender, user).filter(item_key=OuterRef("pk"))))


def without_dismissed(recommender: Recommender, user: Any, items: QuerySet[Any]) -> QuerySet[Any]:
    if not as_reader(user).is_authenticated:
        return items
    return items.filter(_Unlinked(Dismissal, recommender.model, user))


class _Unlinked(Lookup):
    """Matches items that the user has no such link to. `Exists` takes longer to build than run."""

    prepare_rhs = False

    def __init__(self, link: type[Favourite | Dismissal], model: type[Model], user: Any) -> None:
        super().__init__(F("pk"), (link, model, key_of(user)))

    def as_sql(self, compiler: Any, connection: Any) -> tuple[str, tuple[Any, ...]]:
        link, model, user_key = self.rhs
        item_key, params = self.process_lhs(compiler, connection)
        # No alias, which could shadow a site's table of that name.
        sql = (
            f"NOT EXISTS (SELECT 1 FROM {connection.ops.quote_name(link._meta.db_table)}"
            f" WHERE {key_kind(model).column} = {item_key}"
            " AND content_type_id = %s AND user_id = %s)"
        )
        user_key = link._meta.get_field("user").get_db_prep_value(user_key, connection)
        return sql, (*params, link_type_id(model), user_key)

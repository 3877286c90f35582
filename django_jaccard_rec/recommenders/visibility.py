"""The one place that decides what a reader may be shown."""

from collections.abc import Collection
from typing import TYPE_CHECKING, Any

from django.contrib.auth.models import AnonymousUser
from django.core.exceptions import ImproperlyConfigured
from django.db.models import Exists, Manager, Model, OuterRef, QuerySet

from django_jaccard_rec.db.by_key import values_by_key
from django_jaccard_rec.db.internals import is_plain
from django_jaccard_rec.db.keys import Key, root_model
from django_jaccard_rec.db.query_shapes import (
    is_distinct,
    picks_after_filtering,
    repeats_rows,
    why_not_filterable,
)
from django_jaccard_rec.features.reached_items import serving
from django_jaccard_rec.recommenders.partitions import implied_partitions

if TYPE_CHECKING:
    from django_jaccard_rec.recommenders import Recommender

type Narrowing = QuerySet[Any] | Manager[Any] | None


def visible(recommender: "Recommender", user: Any, queryset: Narrowing = None) -> QuerySet[Any]:
    """The items that `user` (`None`: an anonymous reader) may see, each once.

    `queryset` narrows them, and decides how they are loaded.
    """
    return narrowed(recommender, shown_to(recommender, public_items(recommender), user), queryset)


def shown_to(recommender: "Recommender", public: QuerySet[Any], user: Any) -> QuerySet[Any]:
    items = recommender.visible_to(public, as_reader(user))
    if items is public:
        return items
    return _settled(items, recommender.model, f"{type(recommender).__name__}.visible_to()")


def narrowed(
    recommender: "Recommender", items: QuerySet[Any], queryset: Narrowing
) -> QuerySet[Any]:
    if queryset is not None:
        asked = _checked(queryset, recommender.model, "queryset=", TypeError)
        if asked.model is items.model and is_plain(items) and not is_distinct(asked):
            items = asked & items  # The same rows, in half the time.
        else:
            # Correlated, since SQLite would read the whole table for `pk IN (subquery)`.
            items = asked.filter(Exists(items.filter(pk=OuterRef("pk"))))
    return items.distinct() if repeats_rows(items) else items


def public_items(recommender: "Recommender") -> QuerySet[Any]:
    origin = f"{type(recommender).__name__}.get_queryset()"
    return _settled(recommender.get_queryset(), recommender.model, origin)


def hidden_keys(model: type[Model], keys: Collection[Key]) -> set[Key]:
    """Those of a model's keys that belong to items which no list may show an anonymous reader."""
    items, shown = set[Key](), set[Key]()
    for recommender in serving(model):
        items.update(values_by_key(recommender.model._base_manager.all(), keys))
        shown.update(values_by_key(visible(recommender, None), keys))
    return items - shown


def as_reader(user: Any) -> Any:
    if user is None:
        return AnonymousUser()
    if not hasattr(user, "is_authenticated"):
        raise TypeError(f"Expected a user, or None for an anonymous reader, got {user!r}.")
    return user


def _settled(items: Any, model: type[Model], origin: str) -> QuerySet[Any]:
    """What a recommender gave, in a form that further filters can only narrow."""
    queryset = _checked(items, model, origin, ImproperlyConfigured)
    if picks_after_filtering(queryset):
        implied = implied_partitions(queryset)
        queryset = queryset.model._base_manager.filter(pk__in=queryset.values("pk"))
        return implied.attach(queryset) if implied else queryset
    return queryset


def _checked(items: Any, model: type[Model], origin: str, error: type[Exception]) -> QuerySet[Any]:
    queryset: QuerySet[Model] = items.all() if isinstance(items, Manager) else items
    got: str | None
    if not isinstance(queryset, QuerySet):
        got = type(items).__name__
    elif root_model(queryset.model) is not root_model(model):
        got = f"one of {queryset.model._meta.label}"
    elif not (got := why_not_filterable(queryset)):
        return queryset
    raise error(f"{origin} must be a QuerySet of {model._meta.label} objects, not {got}.")

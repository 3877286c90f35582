"""What a site declares in its `recommenders.py`."""

from collections.abc import Callable, Sequence
from typing import Any, TypeVar

from django.core.exceptions import ImproperlyConfigured
from django.db.models import F, Model, QuerySet

from django_jaccard_rec.features import Fans, Feature, Tags
from django_jaccard_rec.models import Favourite
from django_jaccard_rec.registry import recommenders
from django_jaccard_rec.scoring import TEXTBOOK, Scoring

__all__ = ["PlainRecommender", "Recommender", "Scoring", "register"]


class Recommender:
    """Rarity-weighted Jaccard, with fallbacks for readers whose list is short."""

    features: Sequence[Feature] = (Tags(), Fans())
    partition_by: Sequence[str] = ()
    relates_to: Sequence[type[Model] | str] = ()
    favourites: str | None = None
    stored: int = 20
    scoring: Scoring = Scoring()
    pad_recommended: bool = True
    pad_related: bool = False

    def __init__(self, model: type[Model]) -> None:
        self.model = model

    def get_queryset(self) -> QuerySet[Any]:
        """What the public may be shown. No default: a model's manager usually holds drafts."""
        raise ImproperlyConfigured(
            f"{type(self).__name__} must define get_queryset() and return the "
            f"{self.model._meta.label} objects that the public may be shown."
        )

    def visible_to(self, queryset: QuerySet[Any], user: Any) -> QuerySet[Any]:
        """Narrow `queryset` for one reader, who may be an `AnonymousUser`."""
        return queryset

    @property
    def uses_popular_items(self) -> bool:
        return self.pad_recommended or self.pad_related

    def lookups(self) -> list[str]:
        """Every ORM path that the lists depend on."""
        paths = [lookup for feature in self.features for lookup in feature.lookups]
        return [*paths, *self.partition_by, *filter(None, [self.favourites])]

    def favourite_rows(self) -> QuerySet[Any]:
        """Favourites from either source, with `item_key` and `user_key` to filter and select."""
        rows: QuerySet[Any]
        if self.favourites is None:
            rows = Favourite.objects.of_model(self.model)
            rows = rows.annotate(item_key=F("item_key"), user_key=F("user_id"))
        else:
            rows = self.model._base_manager.order_by()
            rows = rows.annotate(item_key=F("pk"), user_key=F(f"{self.favourites}__pk"))
            rows = rows.filter(user_key__isnull=False)
        return rows


class PlainRecommender(Recommender):
    """The textbook numbers and nothing else."""

    scoring = TEXTBOOK
    pad_recommended = False


_Declared = TypeVar("_Declared", bound=type[Recommender])


def register(*models: type[Model]) -> Callable[[_Declared], _Declared]:
    """Class decorator that makes a recommender serve the given models, each on its own."""
    if not models or not all(isinstance(m, type) and issubclass(m, Model) for m in models):
        raise ImproperlyConfigured(f"Write @register(Post) with a model class, not {models!r}.")

    def decorate(declared: _Declared) -> _Declared:
        if not issubclass(declared, Recommender):
            raise ImproperlyConfigured(f"{declared.__name__} must subclass Recommender.")
        for model in models:
            if model in recommenders:
                raise ImproperlyConfigured(
                    f"{model._meta.label} is already served by "
                    f"{type(recommenders[model]).__name__}. Register a proxy model for a second."
                )
            recommenders[model] = declared(model)
        return declared

    return decorate

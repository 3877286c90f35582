"""What a site declares in its `recommenders.py`."""

import re
from collections.abc import Callable, Sequence
from functools import cached_property
from typing import Any

from django.core.exceptions import ImproperlyConfigured
from django.db.models import Model, QuerySet

from django_jaccard_rec.features import Fans, Feature, Tags, Together
from django_jaccard_rec.features.interactions import Interactions, OwnFavourites
from django_jaccard_rec.limits import MAX_NAME_LENGTH
from django_jaccard_rec.models.list_format import list_id
from django_jaccard_rec.registry import recommenders
from django_jaccard_rec.scoring import TEXTBOOK, Scoring

__all__ = ["PlainRecommender", "Recommender", "Scoring", "register"]


class Recommender:
    """Rarity-weighted Jaccard, with fallbacks for readers whose list is short."""

    features: Sequence[Feature] = (Tags(), Fans())
    partition_by: Sequence[str] = ()
    relates_to: Sequence[type[Model] | str] = ()
    favourites: str | Together | None = None
    date_field: str | None = None
    same_as: str | None = None
    stored: int = 20
    scoring: Scoring = Scoring()
    pad_recommended: bool = True
    pad_related: bool = False
    refill: bool = True

    def __init__(self, model: type[Model]) -> None:
        self.model = model
        self.name = ""

    def get_queryset(self) -> QuerySet[Any]:
        """What the public may be shown. No default: a model's manager usually holds drafts."""
        raise ImproperlyConfigured(
            f"{type(self).__name__} must define get_queryset() and return the "
            f"{self.model._meta.label} objects that the public may be shown."
        )

    def visible_to(self, queryset: QuerySet[Any], user: Any) -> QuerySet[Any]:
        """Narrow `queryset` for `user`, one reader, who may be an `AnonymousUser`."""
        return queryset

    def rerank(self, items: list[Any], user: Any) -> list[Any]:
        """The `items` that `user` may see, in the order to show. Pins stay ahead of them."""
        return items

    @property
    def label(self) -> str:
        return f"{self.model._meta.label}:{self.name}".rstrip(":")

    @cached_property
    def list_id(self) -> int:
        return list_id(self.model, self.name)

    @property
    def own_favourites(self) -> Together | None:
        """The site's own relation, if the favourites are not this app's."""
        return Together(self.favourites) if isinstance(self.favourites, str) else self.favourites

    @cached_property
    def fans(self) -> Interactions:
        relation = self.own_favourites
        return relation.interactions(self) if relation else OwnFavourites(self.model)

    def lookups(self) -> list[str]:
        """Every ORM path that the lists depend on."""
        sources = filter(None, [*self.features, self.own_favourites])
        paths = [path for source in sources for path in source.paths(self)]
        return [*paths, *self.partition_by, *filter(None, [self.date_field, self.same_as])]


class PlainRecommender(Recommender):
    """The textbook numbers and nothing else."""

    scoring = TEXTBOOK
    pad_recommended = False
    refill = False


def register[Declared: type[Recommender]](
    *models: type[Model], name: str = ""
) -> Callable[[Declared], Declared]:
    """A class decorator that makes a recommender serve the given `models`, each on its own.

    `name` declares a further list beside a model's main one, such as "bought".
    """
    if not models or not all(isinstance(m, type) and issubclass(m, Model) for m in models):
        raise ImproperlyConfigured(f"Write @register(Post) with a model class, not {models!r}.")
    if not (isinstance(name, str) and re.fullmatch(rf"[\w-]{{0,{MAX_NAME_LENGTH}}}", name)):
        raise ImproperlyConfigured(
            f"A list's name has up to {MAX_NAME_LENGTH} letters, digits, - and _, unlike {name!r}."
        )

    def decorate(declared: Declared) -> Declared:
        if not issubclass(declared, Recommender):
            raise ImproperlyConfigured(f"{declared.__name__} must subclass Recommender.")
        for model in models:
            if taken := recommenders.get((model, name)):
                raise ImproperlyConfigured(
                    f"{taken.label} is already served by {type(taken).__name__}. Give a second "
                    f'list a name of its own, as in @register({model.__name__}, name="bought").'
                )
            recommenders[model, name] = declared(model)
            recommenders[model, name].name = name
        return declared

    return decorate

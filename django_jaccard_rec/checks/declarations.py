"""Checks of what a site declares."""

from collections.abc import Sequence
from typing import Any

from django.contrib.auth import get_user_model
from django.core.checks import CheckMessage, Error
from django.core.exceptions import ImproperlyConfigured
from django.db.models import DateField, Model

from django_jaccard_rec.db.keys import key_kind, root_model
from django_jaccard_rec.db.paths import fields_along, path_error
from django_jaccard_rec.features import Feature, Together
from django_jaccard_rec.features.base import Problems, is_list_of, path_problems
from django_jaccard_rec.limits import MAX_FEATURES, MAX_STORED
from django_jaccard_rec.recommenders import Recommender, Scoring
from django_jaccard_rec.registry import recommender_for, recommenders


def check_recommenders(app_configs: Any = None, **kwargs: Any) -> list[CheckMessage]:
    return [
        Error(message, hint=hint, obj=_name(recommender), id=f"jaccard_rec.E{number:03}")
        for recommender in recommenders.values()
        if app_configs is None or recommender.model._meta.app_config in app_configs
        for number, message, hint in [*problems_of(recommender), *_slow(recommender)]
    ]


def problems_of(recommender: Recommender) -> list[tuple[int, str, str]]:
    checks = (
        _queryset,
        _keys,
        _features,
        _partitions,
        _single_values,
        _favourites,
        _targets,
        _options,
    )
    return [problem for check in checks for problem in check(recommender)]


def _name(recommender: Recommender) -> str:
    return f"{type(recommender).__name__} ({recommender.label})"


def _queryset(recommender: Recommender) -> Problems:
    if type(recommender).get_queryset is Recommender.get_queryset:
        hint = (
            "Define it to return what the public may be shown, such as "
            f"{recommender.model.__name__}.objects.filter(published=True)."
        )
        yield 1, "get_queryset() is missing.", hint


def _keys(recommender: Recommender) -> Problems:
    for model in dict.fromkeys([recommender.model, get_user_model()]):
        if model._meta.abstract:
            yield 2, "The model is abstract.", "Register each of its concrete models."
            continue
        try:
            key_kind(model)
        except ImproperlyConfigured as error:
            yield 2, str(error), "Give the model such a key, and keep the old one unique."


def _features(recommender: Recommender) -> Problems:
    features = recommender.features
    if not is_list_of(features, Feature) or not 1 <= len(features) <= MAX_FEATURES:
        message = f"features must list 1 to {MAX_FEATURES} features, not {features!r}."
        yield 3, message, 'Write features = [Tags(), Words("title"), Fans()], with the brackets.'
        return
    for feature in features:
        yield from feature.problems(recommender.model)


def _slow(recommender: Recommender) -> Problems:
    for feature in _listed(recommender):
        if isinstance(feature, Feature):
            yield from feature.slow_problems(recommender.model)


def _partitions(recommender: Recommender) -> Problems:
    paths = recommender.partition_by
    if not is_list_of(paths, str):
        yield 7, f"partition_by must be a list, not {paths!r}.", 'Write it as ["language"].'
        return
    yield from path_problems(recommender.model, paths, "partition_by")
    for path in paths:
        if _is_to_many(recommender.model, path):
            message = f"partition_by names {path!r}, which can have several values for one item."
            yield 7, message, f'An item is in one partition. Values("{path}") takes several.'


def _single_values(recommender: Recommender) -> Problems:
    model = recommender.model
    for option in ("date_field", "same_as"):
        path = getattr(recommender, option)
        if path is None:
            continue
        if not isinstance(path, str) or path_error(model, path) or _is_to_many(model, path):
            message = f"{option} = {path!r} must name a field with one value for each item."
            yield 13, message, f"Name a field of {model.__name__}, or a path through foreign keys."
        elif option == "date_field" and not isinstance(fields_along(model, path)[-1], DateField):
            yield 13, f"date_field = {path!r} is not a date.", "Name a DateField or DateTimeField."


def _is_to_many(model: type[Model], path: str) -> bool:
    return any(field.many_to_many or field.one_to_many for field in fields_along(model, path))


def _favourites(recommender: Recommender) -> Problems:
    declared, model = recommender.favourites, recommender.model
    if declared is None:
        return
    relation = recommender.own_favourites
    paths = relation.lookups if isinstance(relation, Together) else ()
    if not paths or not all(_leads_to_users(model, path) for path in paths):
        hint = f'Name the path from {model.__name__} to its users, as "likes__user".'
        yield 8, f"favourites = {declared!r} does not lead to the user model.", hint
    elif relation:
        yield from relation.problems(model)


def _leads_to_users(model: type[Model], path: object) -> bool:
    if not isinstance(path, str) or path_error(model, path):
        return False
    end = fields_along(model, path)[-1].related_model
    return end is not None and root_model(end) is root_model(get_user_model())


def _targets(recommender: Recommender) -> Problems:
    if not is_list_of(recommender.relates_to, str | type):
        message = f"relates_to must be a list, not {recommender.relates_to!r}."
        yield 9, message, 'Write it as ["shop.Product"].'
        return
    for declared in recommender.relates_to:
        try:
            target = recommender_for(declared)
        except (ImproperlyConfigured, TypeError) as error:
            yield 9, f"relates_to names {declared!r}, which has no recommender.", str(error)
            continue
        own, other = recommender.partition_by, target.partition_by
        if own and other and len(own) != len(other):
            message = f"partition_by has a different length from that of {_name(target)}."
            yield 9, message, "Partitions are matched value by value, so list the same things."
        if is_list_of([*_listed(recommender), *_listed(target)], Feature) and not (
            {each.kind for each in _listed(recommender)} & {each.kind for each in _listed(target)}
        ):
            message = f"No feature is of a kind that {_name(target)} has too."
            yield 9, message, "Give both a feature of one kind, such as Tags()."


def _listed(recommender: Recommender) -> Sequence[Any]:
    return recommender.features if isinstance(recommender.features, list | tuple) else [None]


def _options(recommender: Recommender) -> Problems:
    stored = recommender.stored
    if not (isinstance(stored, int) and 1 <= stored <= MAX_STORED):
        yield 10, f"stored must be from 1 to {MAX_STORED}, not {stored!r}.", "The default is 20."
    if not isinstance(recommender.scoring, Scoring):
        message = f"scoring must be a Scoring, not {recommender.scoring!r}."
        yield 11, message, "Write scoring = Scoring(shrink=2), or leave it out."

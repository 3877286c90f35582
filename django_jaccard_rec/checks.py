"""System checks: every mistake in a declaration is reported before a run or a request meets it."""

from collections.abc import Iterator, Sequence
from math import isfinite
from typing import Any

from django.contrib.auth import get_user_model
from django.core.checks import CheckMessage, Error
from django.core.exceptions import FieldError, ImproperlyConfigured
from django.db.models import Model
from django.db.models.sql import Query

from django_jaccard_rec.db.keys import key_kind, root_model
from django_jaccard_rec.db.paths import fields_along
from django_jaccard_rec.features import Feature, FieldFeature, Words
from django_jaccard_rec.limits import MAX_FEATURES, MAX_STORED, MAX_WEIGHT
from django_jaccard_rec.recommenders import Recommender, Scoring
from django_jaccard_rec.registry import recommender_for, recommenders
from django_jaccard_rec.tracking.scheduling import refresh_delay, task_problem

Problems = Iterator[tuple[int, str, str]]  # Number, message and hint.


def check_recommenders(app_configs: Any = None, **kwargs: Any) -> list[CheckMessage]:
    return [
        Error(message, hint=hint, obj=_name(recommender), id=f"jaccard_rec.E{number:03}")
        for recommender in recommenders.values()
        if app_configs is None or recommender.model._meta.app_config in app_configs
        for number, message, hint in [*problems_of(recommender), *_languages(recommender)]
    ]


def problems_of(recommender: Recommender) -> list[tuple[int, str, str]]:
    checks = (_queryset, _keys, _features, _partitions, _favourites, _targets, _options)
    return [problem for check in checks for problem in check(recommender)]


def check_task(**kwargs: Any) -> list[CheckMessage]:
    if refresh_delay() is not None and (problem := task_problem()):
        hint = "Fix that, or remove the setting and run `recompute_recommendations --changed`."
        return [Error(f"JACCARD_REC_REFRESH_DELAY {problem}.", hint=hint, id="jaccard_rec.E012")]
    return []


def _name(recommender: Recommender) -> str:
    return f"{type(recommender).__name__} ({recommender.model._meta.label})"


def _is_list_of(value: object, kind: Any) -> bool:
    return isinstance(value, list | tuple) and all(isinstance(each, kind) for each in value)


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
    if not _is_list_of(features, Feature) or not 1 <= len(features) <= MAX_FEATURES:
        message = f"features must list 1 to {MAX_FEATURES} features, not {features!r}."
        yield 3, message, 'Write features = [Tags(), Words("title"), Fans()], with the brackets.'
        return
    for feature in features:
        weight = feature.weight
        if not (isinstance(weight, int | float) and isfinite(weight) and 0 < weight <= MAX_WEIGHT):
            message = f"The weight of {feature!r} must be above 0 and at most {MAX_WEIGHT}."
            yield 5, message, "Weights are relative, 1 by default. To turn a feature off, drop it."
        if isinstance(feature, FieldFeature):
            if not feature.lookups or not _is_list_of(feature.lookups, str):
                hint = f'Name fields one by one: {type(feature).__name__}("title", "body").'
                yield 4, f"{feature!r} must be given field names.", hint
                continue
            yield from _lookups(recommender.model, feature.lookups, repr(feature))
        if isinstance(feature, Words):
            yield from _words(recommender.model, feature)


def _lookups(model: type[Model], lookups: Sequence[str], where: str) -> Problems:
    for lookup in lookups:
        try:
            # Following a generic relation's join could query, so only its names are resolved.
            _, field, _, rest = Query(model).names_to_path(lookup.split("__"), model._meta)
            if rest and not (hasattr(field, "get_transform") and field.get_transform(rest[0])):
                raise FieldError(f"Cannot resolve {rest[0]!r} after {field.name!r}.")
        except FieldError as error:
            yield 4, f"{where} names {lookup!r}, which {model._meta.label} lacks.", str(error)


def _words(model: type[Model], feature: Words) -> Problems:
    for lookup in feature.lookups:
        fields = fields_along(model, lookup)
        if len(fields) == lookup.count("__") + 1 and fields[-1].is_relation:
            hint = f'Name one of its text fields, "{lookup}__...", or use Values("{lookup}").'
            yield 6, f"{feature!r} names the relation {lookup!r}, which has no words.", hint
    if not (isinstance(feature.min_length, int) and feature.min_length >= 1):
        yield 6, f"min_length of {feature!r} must be 1 or more.", "The default is 2."


def _languages(recommender: Recommender) -> Problems:
    """Not among `problems_of`, which every process runs at start: it loads the word libraries."""
    for feature in _listed(recommender):
        if isinstance(feature, Words) and feature.language not in (None, "auto"):
            from django_jaccard_rec.text.stemming import is_supported

            if not (isinstance(feature.language, str) and is_supported(feature.language)):
                hint = 'Use a code such as "en" or "ru", or None for no stemming and no stop words.'
                yield 6, f"The language of {feature!r} is not known.", hint


def _partitions(recommender: Recommender) -> Problems:
    paths = recommender.partition_by
    if not _is_list_of(paths, str):
        yield 7, f"partition_by must be a list, not {paths!r}.", 'Write it as ["language"].'
        return
    yield from _lookups(recommender.model, paths, "partition_by")
    for path in paths:
        if any(f.many_to_many or f.one_to_many for f in fields_along(recommender.model, path)):
            message = f"partition_by names {path!r}, which can have several values for one item."
            yield 7, message, f'An item is in one partition. Values("{path}") takes several.'


def _favourites(recommender: Recommender) -> Problems:
    path = recommender.favourites
    if path is None:
        return
    fields = fields_along(recommender.model, path) if isinstance(path, str) else []
    end = fields[-1].related_model if fields and len(fields) == path.count("__") + 1 else None
    if end is None or root_model(end) is not root_model(get_user_model()):
        hint = f'Name the path from {recommender.model.__name__} to its users, as "likes__user".'
        yield 8, f"favourites = {path!r} does not lead to the user model.", hint


def _targets(recommender: Recommender) -> Problems:
    if not _is_list_of(recommender.relates_to, str | type):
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
        if _is_list_of([*_listed(recommender), *_listed(target)], Feature) and not (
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

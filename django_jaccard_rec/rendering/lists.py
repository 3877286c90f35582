"""The template tags that show lists of items and of tags."""

import math
from collections.abc import Callable
from typing import Any

from django.db.models import Model
from django.urls import reverse

from django_jaccard_rec.explanations.building import add_explanations
from django_jaccard_rec.reading import personal, related
from django_jaccard_rec.recommenders.arguments import check_count, is_saved, model_of
from django_jaccard_rec.recommenders.visibility import Narrowing
from django_jaccard_rec.registry import recommender_for
from django_jaccard_rec.rendering.fragments import REQUESTS_USER, Fragment, inherited, reader_of
from django_jaccard_rec.tags import most_common, tags_of

_CLOUD_WEIGHTS = 5


def related_items(
    context: Any,
    obj: Model,
    *,
    count: int = 5,
    model: type[Model] | str | None = None,
    queryset: Narrowing = None,
    user: Any = REQUESTS_USER,
    reasons: bool = False,
) -> Fragment:
    user, own_model, items = reader_of(context, user), model_of(obj), []
    listed = recommender_for(model or own_model).model
    # A preview renders the page's template for an object that is not saved yet.
    if is_saved(obj):
        items = related.related_items(obj, count=count, user=user, queryset=queryset, model=model)
    if reasons:
        add_explanations(obj, model, items, as_item=True)
    values = {**inherited(context), "items": items, "object": obj, "reasons": reasons}
    return Fragment("related_items", listed, values, items)


def recommended_items(
    context: Any,
    model: type[Model] | str,
    *,
    count: int = 5,
    queryset: Narrowing = None,
    user: Any = REQUESTS_USER,
    reasons: bool = False,
) -> Fragment:
    user = reader_of(context, user)
    items = personal.recommended_for(user, model, count=count, queryset=queryset)
    if reasons:
        add_explanations(user, model, items)
    values = {**inherited(context), "items": items, "reasons": reasons}
    return Fragment("recommended_items", recommender_for(model).model, values, items)


def prefetch_related_items(
    context: Any,
    objs: Any,
    *,
    count: int = 5,
    model: type[Model] | str | None = None,
    queryset: Narrowing = None,
    user: Any = REQUESTS_USER,
) -> str:
    user = reader_of(context, user)
    related.prefetch_related_items(objs, count=count, user=user, queryset=queryset, model=model)
    return ""


def tag_list(
    context: Any, subject: Model | type[Model] | str, *, url: str = "", count: int = 50
) -> Fragment:
    """An object's tags, or the cloud of a model's commonest tags. `url` names the tag page."""
    check_count(count)
    tags: list[Any]
    if isinstance(subject, Model):
        model, tags = subject._meta.model, list(tags_of(subject).all())
    else:
        model = recommender_for(subject).model
        tags = most_common(subject, user=reader_of(context), count=count)
        _weigh(tags)
    links = [(tag, reverse(url, args=[tag.slug]) if url else None) for tag in tags]
    return Fragment("tag_list", model, {**inherited(context), "links": links}, tags)


def _weigh(tags: list[Any]) -> None:
    """Give each tag a `weight`, from 1 for the rarest to 5 for the commonest, on a log scale."""
    counts = [tag.count for tag in tags] or [1]
    least = min(counts)
    spread = math.log(max(counts) / least) or 1
    for tag in tags:
        tag.weight = 1 + round((_CLOUD_WEIGHTS - 1) * math.log(tag.count / least) / spread)


FRAGMENTS: tuple[Callable[..., Fragment], ...] = (related_items, recommended_items, tag_list)

"""The template tags that show lists of items and of tags."""

import math
from collections.abc import Callable
from typing import Any

from django.db.models import Model
from django.urls import reverse

from django_jaccard_rec.explanations.because import explain_history
from django_jaccard_rec.explanations.building import add_explanations
from django_jaccard_rec.reading import personal, popular, related
from django_jaccard_rec.reading.history import parse_history
from django_jaccard_rec.reading.history import recommended_from as from_history
from django_jaccard_rec.reading.partitions import CurrentPage, Within
from django_jaccard_rec.recommenders import Recommender
from django_jaccard_rec.recommenders.arguments import check_count, is_saved, model_of, target_of
from django_jaccard_rec.recommenders.visibility import Narrowing
from django_jaccard_rec.registry import recommender_for
from django_jaccard_rec.rendering.fragments import (
    REQUESTS_USER,
    Fragment,
    inherited,
    reader_of,
    request_of,
)
from django_jaccard_rec.tags import most_common, tags_of

_CLOUD_WEIGHTS = 5
# Stands for `within=` left out, since `None` asks for no partition.
_THE_PAGE = CurrentPage(None)


def related_items(
    context: Any,
    obj: Model,
    *,
    count: int = 5,
    model: type[Model] | str | None = None,
    queryset: Narrowing = None,
    user: Any = REQUESTS_USER,
    name: str = "",
    reasons: bool = False,
) -> Fragment:
    """`shortcuts.related_items` for the page's reader. `reasons` adds a sentence to each item."""
    user, items = reader_of(context, user), []
    listed = target_of(recommender_for(model_of(obj), name), model)
    # A preview renders the page's template for an object that is not saved yet.
    if is_saved(obj):
        items = related.related_items(
            obj, count=count, user=user, queryset=queryset, model=model, name=name
        )
    if reasons:
        add_explanations(obj, model, items, as_item=True, name=name)
    return _list("related_items", listed, context, items, name=name, reasons=reasons, object=obj)


def recommended_items(
    context: Any,
    model: type[Model] | str,
    *,
    count: int = 5,
    queryset: Narrowing = None,
    user: Any = REQUESTS_USER,
    name: str = "",
    within: Within = _THE_PAGE,
    reasons: bool = False,
) -> Fragment:
    """`shortcuts.recommended_for` for the page's reader, with a sentence each if `reasons`."""
    user, listed = reader_of(context, user), recommender_for(model, name)
    within = _within(within, context, listed, request_of(context))
    items = personal.recommended_for(
        user, model, count=count, queryset=queryset, name=name, within=within
    )
    if reasons:
        add_explanations(user, model, items, name=listed.name)
    return _list("recommended_items", listed, context, items, reasons=reasons)


def recommended_from(
    context: Any,
    history: Any,
    *,
    model: type[Model] | str | None = None,
    count: int = 5,
    queryset: Narrowing = None,
    user: Any = REQUESTS_USER,
    name: str = "",
    within: Within = _THE_PAGE,
    reasons: bool = False,
) -> Fragment:
    """`shortcuts.recommended_from` for the page's reader, with a sentence each if `reasons`."""
    user, (listed, keys) = reader_of(context, user), parse_history(history, model, name)
    if listed is None:
        return Fragment("recommended_from", Model, None, [])
    # Not by the request, whose language says less than the history does.
    model, within = model or listed.model, _within(within, context, listed, None)
    items = from_history(
        keys, model, count=count, user=user, queryset=queryset, name=name, within=within
    )
    if reasons:
        explain_history(listed, keys, user, items)
    return _list("recommended_from", listed, context, items, reasons=reasons)


def popular_items(
    context: Any,
    model: type[Model] | str,
    *,
    days: int | None = None,
    count: int = 5,
    queryset: Narrowing = None,
    user: Any = REQUESTS_USER,
    name: str = "",
    within: Within = _THE_PAGE,
) -> Fragment:
    """`shortcuts.popular_items` for the page's reader."""
    user, listed = reader_of(context, user), recommender_for(model, name)
    within = _within(within, context, listed, request_of(context))
    items = popular.popular_items(
        model, days, count=count, user=user, queryset=queryset, name=name, within=within
    )
    return _list("popular_items", listed, context, items, days=days)


def prefetch_related_items(
    context: Any,
    objs: Any,
    *,
    count: int = 5,
    model: type[Model] | str | None = None,
    queryset: Narrowing = None,
    user: Any = REQUESTS_USER,
    name: str = "",
) -> str:
    """`shortcuts.prefetch_related_items` for the page's reader. It shows nothing."""
    related.prefetch_related_items(
        objs, count=count, user=reader_of(context, user), queryset=queryset, model=model, name=name
    )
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


def _list(
    template: str, listed: Recommender, context: Any, items: list[Any], **values: Any
) -> Fragment:
    values = {**inherited(context), "items": items, "name": listed.name, **values}
    return Fragment(template, listed.model, values, items, values["name"])


def _within(within: Any, context: Any, listed: Recommender, request: Any) -> Any:
    if within is not _THE_PAGE and within != "":  # A template gives "" for what is missing.
        return within
    # The names that Wagtail and DetailView give to a page's own object.
    names = "page", "object", listed.model._meta.model_name
    return CurrentPage(request, [context.get(name) for name in names])


def _weigh(tags: list[Any]) -> None:
    """Give each tag a `weight`, from 1 for the rarest to 5 for the commonest, on a log scale."""
    counts = [tag.count for tag in tags] or [1]
    least = min(counts)
    spread = math.log(max(counts) / least) or 1
    for tag in tags:
        tag.weight = 1 + round((_CLOUD_WEIGHTS - 1) * math.log(tag.count / least) / spread)


FRAGMENTS: tuple[Callable[..., Fragment], ...] = (
    related_items,
    recommended_items,
    recommended_from,
    popular_items,
    tag_list,
)

"""What the template tags do, apart from any template language.

Each function takes the page's context and gives a `Fragment`.
"""

import math
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import Any

from django.core.exceptions import ImproperlyConfigured
from django.db.models import Model
from django.http import HttpRequest
from django.middleware.csrf import get_token
from django.template.loader import render_to_string
from django.urls import NoReverseMatch, reverse
from django.utils.functional import SimpleLazyObject
from django.utils.safestring import SafeString

from django_jaccard_rec.db.keys import Key, key_of
from django_jaccard_rec.explanations.building import add_explanations
from django_jaccard_rec.reading import personal, related
from django_jaccard_rec.reading.interactions import dismissals_by, favourites_by, keys_of
from django_jaccard_rec.recommenders import Recommender
from django_jaccard_rec.recommenders.arguments import check_count, is_saved, model_of
from django_jaccard_rec.recommenders.visibility import Narrowing, as_reader
from django_jaccard_rec.registry import recommender_for
from django_jaccard_rec.tags import most_common, tags_of

# Stands for `user=` left out, since `None` asks for an anonymous reader.
_REQUESTS_USER: Any = object()
_CLOUD_WEIGHTS = 5


@dataclass(frozen=True)
class Fragment:
    """A template with its context, or `None` to show nothing. `as` hands over `value` instead."""

    name: str
    model: type[Model]
    context: dict[str, Any] | None
    value: Any = None

    def render(self) -> SafeString:
        if self.context is None:
            return SafeString()
        meta = self.model._meta
        folders = (f"jaccard_rec/{meta.app_label}/{meta.model_name}", "jaccard_rec")
        # Given no request, which would run the site's context processors for every button.
        names = [f"{folder}/{self.name}.html" for folder in folders]
        return SafeString(render_to_string(names, self.context))


def related_items(
    context: Any,
    obj: Model,
    *,
    count: int = 5,
    model: type[Model] | str | None = None,
    queryset: Narrowing = None,
    user: Any = _REQUESTS_USER,
    reasons: bool = False,
) -> Fragment:
    user, own_model, items = _user(context, user), model_of(obj), []
    listed = recommender_for(model or own_model).model
    # A preview renders the page's template for an object that is not saved yet.
    if is_saved(obj):
        items = related.related_items(obj, count=count, user=user, queryset=queryset, model=model)
    if reasons:
        add_explanations(obj, model, items, as_item=True)
    values = {**_inherited(context), "items": items, "object": obj, "reasons": reasons}
    return Fragment("related_items", listed, values, items)


def recommended_items(
    context: Any,
    model: type[Model] | str,
    *,
    count: int = 5,
    queryset: Narrowing = None,
    user: Any = _REQUESTS_USER,
    reasons: bool = False,
) -> Fragment:
    user = _user(context, user)
    items = personal.recommended_for(user, model, count=count, queryset=queryset)
    if reasons:
        add_explanations(user, model, items)
    values = {**_inherited(context), "items": items, "reasons": reasons}
    return Fragment("recommended_items", recommender_for(model).model, values, items)


def prefetch_related_items(
    context: Any,
    objs: Any,
    *,
    count: int = 5,
    model: type[Model] | str | None = None,
    queryset: Narrowing = None,
    user: Any = _REQUESTS_USER,
) -> str:
    user = _user(context, user)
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
        tags = most_common(subject, user=_user(context), count=count)
        _weigh(tags)
    links = [(tag, reverse(url, args=[tag.slug]) if url else None) for tag in tags]
    return Fragment("tag_list", model, {**_inherited(context), "links": links}, tags)


def favourite_button(context: Any, obj: Model) -> Fragment:
    recommender = recommender_for(model_of(obj))
    if recommender.favourites is not None:
        raise ImproperlyConfigured(
            f"{type(recommender).__name__}.favourites names the site's own table, which "
            "favourite_button cannot write to. Use the site's own button."
        )
    return _button(context, obj, recommender, "favourite", "unfavourite", favourites_by)


def dismiss_button(context: Any, obj: Model) -> Fragment:
    recommender = recommender_for(model_of(obj))
    return _button(context, obj, recommender, "dismiss", "undismiss", dismissals_by)


FRAGMENTS: tuple[Callable[..., Fragment], ...] = (
    related_items,
    recommended_items,
    tag_list,
    favourite_button,
    dismiss_button,
)


def _button(
    context: Any, obj: Model, recommender: Recommender, on: str, off: str, rows_by: Any
) -> Fragment:
    values = _inherited(context)
    request = values["request"]
    if request is None:
        raise ImproperlyConfigured(
            f"{on}_button needs the request. Render the template with it, as render() does."
        )
    if not is_saved(obj):
        return Fragment(f"{on}_button", recommender.model, None, False)
    user = _user(context)
    # The user's keys are read once a request, however many buttons it renders.
    known: dict[Any, set[Key]] = request.__dict__.setdefault("_jaccard_rec_buttons", {})
    group = on, recommender, user.pk
    if group not in known:
        known[group] = keys_of(rows_by(recommender, user)) if user.is_authenticated else set()
    active = key_of(obj) in known[group]
    values.update(
        object=obj,
        active=active,
        on_url=_url(on),
        off_url=_url(off),
        model=recommender.model._meta.label_lower,
        key=str(key_of(obj)),
        next=request.get_full_path(),
        csrf_token=get_token(request),
        include_script=SimpleLazyObject(partial(_claim_script, request)),
    )
    return Fragment(f"{on}_button", recommender.model, values, active)


def _claim_script(request: HttpRequest) -> bool:
    """True once a request. Asked by the template, since a button under `as` is never rendered."""
    is_first = "_jaccard_rec_script" not in request.__dict__
    request.__dict__["_jaccard_rec_script"] = True
    return is_first


def _url(name: str) -> str:
    try:
        return reverse(f"jaccard_rec:{name}")
    except NoReverseMatch:
        raise ImproperlyConfigured(
            "The favourite and dismiss buttons need their URLs. Add "
            'path("recommendations/", include("django_jaccard_rec.urls")) to your urlpatterns.'
        ) from None


def _weigh(tags: list[Any]) -> None:
    """Give each tag a `weight`, from 1 for the rarest to 5 for the commonest, on a log scale."""
    counts = [tag.count for tag in tags] or [1]
    least = min(counts)
    spread = math.log(max(counts) / least) or 1
    for tag in tags:
        tag.weight = 1 + round((_CLOUD_WEIGHTS - 1) * math.log(tag.count / least) / spread)


def _request(context: Any) -> HttpRequest | None:
    request: HttpRequest | None = getattr(context, "request", None) or context.get("request")
    return request


def _user(context: Any, user: Any = _REQUESTS_USER) -> Any:
    # Never the context's `user`, which on a profile page is someone else.
    return as_reader(getattr(_request(context), "user", None) if user is _REQUESTS_USER else user)


def _inherited(context: Any) -> dict[str, Any]:
    return {"request": _request(context), "csp_nonce": context.get("csp_nonce")}

"""The favourite and dismiss buttons."""

from collections import defaultdict
from functools import partial
from itertools import count
from typing import Any

from django.core.exceptions import ImproperlyConfigured
from django.db.models import Model
from django.http import HttpRequest
from django.middleware.csrf import get_token
from django.utils.functional import SimpleLazyObject

from django_jaccard_rec.db.keys import Key, key_of
from django_jaccard_rec.features.interactions import Dismissals
from django_jaccard_rec.reading.interactions import chosen_by
from django_jaccard_rec.recommenders import Recommender
from django_jaccard_rec.recommenders.arguments import is_saved, model_of
from django_jaccard_rec.registry import recommender_for
from django_jaccard_rec.rendering.endpoints import endpoint_url
from django_jaccard_rec.rendering.fragments import Fragment, inherited, reader_of


def favourite_button(context: Any, obj: Model) -> Fragment:
    recommender = recommender_for(model_of(obj))
    if not recommender.fans.is_writable:
        raise ImproperlyConfigured(
            f"{type(recommender).__name__}.favourites names the site's own table, which "
            "favourite_button cannot write to. Use the site's own button."
        )
    return _button(context, obj, recommender, "favourite")


def dismiss_button(context: Any, obj: Model) -> Fragment:
    recommender = recommender_for(model_of(obj))
    return _button(context, obj, recommender, "dismiss")


def pressed_keys(recommender: Recommender, action: str, user: Any) -> set[Key]:
    """The items whose "favourite" or "dismiss" button this user has pressed."""
    source = recommender.fans if action == "favourite" else Dismissals(recommender.model)
    return chosen_by(source, user) if user.is_authenticated else set()


def _button(context: Any, obj: Model, recommender: Recommender, on: str) -> Fragment:
    values = inherited(context)
    request = values["request"]
    if request is None:
        raise ImproperlyConfigured(
            f"{on}_button needs the request. Render the template with it, as render() does."
        )
    if not is_saved(obj):
        return Fragment(f"{on}_button", recommender.model, None, False)
    user = reader_of(context)
    # The user's keys are read once a request, however many buttons it renders.
    known: dict[Any, set[Key]] = request.__dict__.setdefault("_jaccard_rec_buttons", {})
    group = on, recommender, user.pk
    if group not in known:
        known[group] = pressed_keys(recommender, on, user)
    active, label = key_of(obj) in known[group], recommender.model._meta.label_lower
    # By position, so that a reader comes back to the same place even if the item has left it.
    numbers = request.__dict__.setdefault("_jaccard_rec_button_numbers", defaultdict(count))
    anchor = f"jaccard-rec-{on}-{next(numbers[on]) + 1}"
    values.update(
        object=obj,
        active=active,
        id=anchor,
        on_url=endpoint_url(on),
        off_url=endpoint_url(f"un{on}"),
        state_url=endpoint_url(f"{on}_state", model=label),
        model=label,
        key=str(key_of(obj)),
        next=f"{request.get_full_path()}#{anchor}",
        csrf_token=get_token(request),
        include_script=SimpleLazyObject(partial(_claim_script, request)),
    )
    return Fragment(f"{on}_button", recommender.model, values, active)


def _claim_script(request: HttpRequest) -> bool:
    """True once a request. Asked by the template, since a button under `as` is never rendered."""
    is_first = "_jaccard_rec_script" not in request.__dict__
    request.__dict__["_jaccard_rec_script"] = True
    return is_first

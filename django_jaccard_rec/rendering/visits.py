"""The tags for anonymous visits. Their HTML is the same for everyone, so any cache can keep it."""

from typing import Any

from django.core.signing import Signer
from django.db.models import Model
from django.utils.translation import get_language

from django_jaccard_rec.db.keys import key_of
from django_jaccard_rec.recommenders.arguments import check_count, is_saved, model_of
from django_jaccard_rec.registry import recommender_for, recommenders_of
from django_jaccard_rec.rendering.endpoints import endpoint_url
from django_jaccard_rec.rendering.fragments import Fragment, inherited
from django_jaccard_rec.visits.options import waits_for_consent


def track_visit(context: Any, obj: Model) -> Fragment:
    """Has the browser count this view of `obj`, and add it to the visit's history."""
    model = model_of(obj)
    # A template that several kinds of page share may get one that has no recommender.
    if not (found := recommenders_of(model)) or not is_saved(obj):
        return Fragment("track_visit", model, None)
    values = _values(context, found[0].model, endpoint_url("visit"))
    return Fragment("track_visit", found[0].model, {**values, "key": str(key_of(obj))})


def recommended_from_visit(
    context: Any, model: type[Model] | str, *, count: int = 5, reasons: bool = False, name: str = ""
) -> Fragment:
    """A place that the browser fills with `recommended_from` for what this visit has read."""
    check_count(count)
    recommender = recommender_for(model, name)
    options = {
        "model": (model if isinstance(model, str) else model._meta.label),
        "name": name,
        "count": count,
        "reasons": bool(reasons),
        "language": get_language(),
    }
    # Signed, so that a caller gets only the lists and reasons that the site's pages show.
    url = endpoint_url("visit_list", list=options_signer().sign_object(options))
    return Fragment("visit_list", recommender.model, _values(context, recommender.model, url))


def options_signer() -> Signer:
    return Signer(salt="jaccard_rec.recommended_from_visit")


def _values(context: Any, model: type[Model], url: str) -> dict[str, Any]:
    label = model._meta.label_lower
    return {
        **inherited(context),
        "url": url,
        "model": label,
        "wait_for_consent": waits_for_consent(),
    }

"""The endpoints behind `track_visit` and `recommended_from_visit`."""

import logging

from django.core import signing
from django.db import Error
from django.http import Http404, HttpRequest, HttpResponse
from django.utils import translation
from django.views.decorators.http import require_POST

from django_jaccard_rec.recommenders.arguments import parse_key
from django_jaccard_rec.recommenders.visibility import public_items
from django_jaccard_rec.registry import NotRegistered, recommender_for
from django_jaccard_rec.rendering.lists import recommended_from
from django_jaccard_rec.rendering.visits import options_signer
from django_jaccard_rec.views.requests import endpoint, is_from_own_page, recommenders_labelled
from django_jaccard_rec.visits.clients import is_countable, network_of
from django_jaccard_rec.visits.recording import record_view
from django_jaccard_rec.visits.throttle import daily_token, is_within_limit

logger = logging.getLogger("django_jaccard_rec")

_HISTORY_LENGTH = 20  # As in visits.js.


@endpoint
@require_POST
def count_view(request: HttpRequest) -> HttpResponse:
    """Record a page view. Whether it counted or not, and why, the answer is the same."""
    if is_from_own_page(request) and is_countable(request):
        network = network_of(request)
        try:
            if is_within_limit(network):
                _record(request, network)
        except Error:
            logger.warning("A page view could not be recorded.", exc_info=True)
    return HttpResponse(status=204)


def _record(request: HttpRequest, network: str) -> None:
    if not (visit := request.POST.get("visit")):
        return
    for recommender in recommenders_labelled(request.POST.get("model")):
        if any(feature.reads_views for feature in recommender.features):
            model = recommender.model
            key = parse_key(model, request.POST.get("key", ""))
            # Not visible_to(), since a view must not depend on an account, or read its session.
            if public_items(recommender).filter(pk=key).exists():
                return record_view(visit, model, key, daily_token(network, model, key))


@endpoint
@require_POST
def visit_list(request: HttpRequest) -> HttpResponse:
    """Render recommendations from the history that the browser posts, and keep none of it."""
    try:
        options = options_signer().unsign_object(request.GET.get("list", ""))
        model = recommender_for(options["model"], options["name"]).model
    except signing.BadSignature, NotRegistered:
        raise Http404("No such list.") from None
    keys = (parse_key(model, text) for text in request.POST.getlist("key")[-_HISTORY_LENGTH:])
    history = [key for key in keys if key is not None]
    with translation.override(options.pop("language")):
        return HttpResponse(recommended_from({"request": request}, history, **options).render())

"""What the endpoints need to know about a request."""

from collections.abc import Callable
from typing import Any

from django.contrib.auth.decorators import login_not_required
from django.db import transaction
from django.http import HttpRequest
from django.views.decorators.cache import never_cache
from django.views.decorators.csrf import csrf_exempt

from django_jaccard_rec.recommenders import Recommender
from django_jaccard_rec.registry import recommenders, recommenders_of


def endpoint(view: Callable[..., Any]) -> Callable[..., Any]:
    """Leaves it to the view to check who is asking, and from where."""
    # They read and then write, which in one transaction SQLite refuses beside another writer.
    return transaction.non_atomic_requests(login_not_required(csrf_exempt(never_cache(view))))


def is_from_own_page(request: HttpRequest) -> bool:
    """Whether the browser says that a page of this site sent it. No page can forge that."""
    if site := request.headers.get("Sec-Fetch-Site"):
        return site == "same-origin"
    # Browsers send the above only over HTTPS and to localhost.
    return request.headers.get("Origin") == f"{request.scheme}://{request.get_host()}"


def recommenders_labelled(label: str | None) -> list[Recommender]:
    """Those that serve the registered model with this lower-case label, its main one first."""
    model = next((model for model, _ in recommenders if model._meta.label_lower == label), None)
    return recommenders_of(model) if model else []

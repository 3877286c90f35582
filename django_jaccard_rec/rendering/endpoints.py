"""How a page addresses this app's endpoints."""

from django.core.exceptions import ImproperlyConfigured
from django.urls import NoReverseMatch, reverse


def endpoint_url(name: str, /, **query: str) -> str:
    try:
        return reverse(f"jaccard_rec:{name}", query=query)
    except NoReverseMatch:
        raise ImproperlyConfigured(
            "Buttons and visits need this app's URLs. Add "
            'path("recommendations/", include("django_jaccard_rec.urls")) to your urlpatterns.'
        ) from None

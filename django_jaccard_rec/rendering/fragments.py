"""What every template tag gives, and what it takes from the page."""

from dataclasses import dataclass
from typing import Any

from django.db.models import Model
from django.http import HttpRequest
from django.template.loader import render_to_string
from django.utils.safestring import SafeString

from django_jaccard_rec.recommenders.visibility import as_reader

# Stands for `user=` left out, since `None` asks for an anonymous reader.
REQUESTS_USER = sentinel("REQUESTS_USER")


@dataclass(frozen=True)
class Fragment:
    """A template with its context, or `None` to show nothing. `as` hands over `value` instead."""

    name: str
    model: type[Model]
    context: dict[str, Any] | None
    value: Any = None
    list_name: str = ""

    def render(self) -> SafeString:
        if self.context is None:
            return SafeString()
        meta = self.model._meta
        folders = (f"jaccard_rec/{meta.app_label}/{meta.model_name}", "jaccard_rec")
        files = [f"{self.name}_{self.list_name}", self.name] if self.list_name else [self.name]
        names = [f"{folder}/{file}.html" for file in files for folder in folders]
        # Given no request, which would run the site's context processors for every button.
        return SafeString(render_to_string(names, self.context))


def request_of(context: Any) -> HttpRequest | None:
    request: HttpRequest | None = getattr(context, "request", None) or context.get("request")
    return request


def reader_of(context: Any, user: Any = REQUESTS_USER) -> Any:
    # Never the context's `user`, which on a profile page is someone else.
    return as_reader(getattr(request_of(context), "user", None) if user is REQUESTS_USER else user)


def inherited(context: Any) -> dict[str, Any]:
    return {"request": request_of(context), "csp_nonce": context.get("csp_nonce")}

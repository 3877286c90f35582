"""`{% load jaccard_rec %}`. The work is done in `rendering`."""

from collections.abc import Callable
from functools import wraps
from operator import attrgetter
from typing import Any

from django import template
from django.template.base import Parser, Token

from django_jaccard_rec import rendering

register = template.Library()


def _register_fragment(function: Callable[..., rendering.Fragment]) -> None:
    """A tag that renders the function's fragment or, after `as`, hands over its value."""
    rendered = _simple_tag(function, rendering.Fragment.render)
    assigned = _simple_tag(function, attrgetter("value"))

    def parse(parser: Parser, token: Token) -> Any:
        return (assigned if token.split_contents()[-2:-1] == ["as"] else rendered)(parser, token)

    register.tag(function.__name__, parse)


def _simple_tag(function: Callable[..., Any], result: Callable[[Any], Any]) -> Callable[..., Any]:
    @wraps(function)  # So that Django checks a template's arguments against its signature.
    def tag(*args: Any, **options: Any) -> Any:
        return result(function(*args, **options))

    library = template.Library()
    library.simple_tag(tag, takes_context=True)
    return library.tags[function.__name__]


for _function in rendering.FRAGMENTS:
    _register_fragment(_function)
register.simple_tag(rendering.prefetch_related_items, takes_context=True)

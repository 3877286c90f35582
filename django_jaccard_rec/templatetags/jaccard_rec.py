"""`{% load jaccard_rec %}`. The work is done in `rendering`."""

from collections.abc import Callable
from typing import Any

from django import template
from django.template.base import Parser, Token
from django.template.library import SimpleNode

from django_jaccard_rec import rendering

register = template.Library()


class FragmentNode(template.Node):
    """Renders a fragment or, after `as`, hands over its value."""

    def __init__(self, call: SimpleNode) -> None:
        self.call = call

    def render(self, context: template.Context) -> str:
        args, kwargs = self.call.get_resolved_arguments(context)
        fragment: rendering.Fragment = self.call.func(*args, **kwargs)
        if self.call.target_var is None:
            return fragment.render()
        context[self.call.target_var] = fragment.value
        return ""


def _register_fragment(function: Callable[..., rendering.Fragment]) -> None:
    # simple_tag parses and checks the arguments; only what becomes of the result differs.
    register.simple_tag(function, takes_context=True)
    parse: Callable[[Parser, Token], Any] = register.tags[function.__name__]
    register.tag(function.__name__, lambda parser, token: FragmentNode(parse(parser, token)))


for _function in rendering.FRAGMENTS:
    _register_fragment(_function)
register.simple_tag(rendering.prefetch_related_items, takes_context=True)

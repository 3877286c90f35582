"""The template tags as a Jinja2 extension, with the same names and arguments."""

from operator import attrgetter
from typing import Any

from jinja2 import nodes
from jinja2.ext import Extension
from jinja2.parser import Parser
from jinja2.runtime import Context

from django_jaccard_rec import rendering

__all__ = ["RecommendationsExtension"]

_FRAGMENTS = {function.__name__: function for function in rendering.FRAGMENTS}


class RecommendationsExtension(Extension):
    tags = {*_FRAGMENTS, "prefetch_related_items"}

    def parse(self, parser: Parser) -> nodes.Node:
        tag = next(parser.stream)
        args: list[nodes.Expr] = [nodes.ContextReference(), parser.parse_expression()]
        options = _options(parser)
        if tag.value not in _FRAGMENTS:
            return nodes.ExprStmt(self.call_method("_prefetch", args, options), lineno=tag.lineno)
        fragment = self.call_method("_fragment", [nodes.Const(tag.value), *args], options)
        if parser.stream.skip_if("name:as"):
            target = parser.parse_assign_target(name_only=True)
            return nodes.Assign(target, self.call_method("_value", [fragment]), lineno=tag.lineno)
        return nodes.Output([self.call_method("_render", [fragment])], lineno=tag.lineno)

    def _fragment(self, name: str, context: Context, /, *args: Any, **options: Any) -> Any:
        return _FRAGMENTS[name](context, *args, **options)

    _prefetch = staticmethod(rendering.prefetch_related_items)
    _render = staticmethod(rendering.Fragment.render)
    _value = staticmethod(attrgetter("value"))


def _options(parser: Parser) -> list[nodes.Keyword]:
    """`name=value` pairs, with or without commas between them."""
    stream, options = parser.stream, []
    while stream.current.type != "block_end" and not stream.current.test("name:as"):
        stream.skip_if("comma")
        name = stream.expect("name")
        stream.expect("assign")
        options.append(nodes.Keyword(name.value, parser.parse_expression(), lineno=name.lineno))
    return options

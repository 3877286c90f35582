"""What kind of QuerySet a site gave. Django has no public way to ask.

If a release no longer tells, each answer is the one that costs time and hides nothing less.
"""

from typing import Any

from django.db.models import ForeignKey, OneToOneRel


def _told(items: Any, name: str, otherwise: Any) -> Any:
    return getattr(items.query, name, otherwise)


def why_not_filterable(items: Any) -> str | None:
    """Only for a clearer message than Django's own."""
    if _told(items, "is_sliced", False):
        return "a sliced one. Use filter() in place of the slice"
    if combinator := _told(items, "combinator", None):
        return f"the result of {combinator}(). Use filter() with Q objects"
    if _told(items, "values_select", None) or _told(items, "selected", None):
        return "the result of values(). Use only() to load fewer fields"
    return None


def picks_after_filtering(items: Any) -> bool:
    """Whether it takes, say, the newest of each, so that a filter could promote a hidden row."""
    has_window = getattr(_told(items, "where", None), "contains_over_clause", True)
    return bool(has_window or _told(items, "distinct_fields", True))


def is_distinct(items: Any) -> bool:
    return bool(_told(items, "distinct", True))


def repeats_rows(items: Any) -> bool:
    if _told(items, "distinct", False):
        return False
    if (tables := _told(items, "alias_map", None)) is None:
        return True
    joins = (getattr(table, "join_field", None) for table in tables.values())
    return any(
        join is not None and not isinstance(join, ForeignKey | OneToOneRel) for join in joins
    )


def has_filters(items: Any) -> bool:
    return bool(_told(items, "where", False))

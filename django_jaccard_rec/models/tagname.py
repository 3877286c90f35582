"""A tag's name, which is looked up by its folded form: one rule on every database."""

from typing import Any

from django.db.models import Lookup, lookups
from django.db.models.expressions import Col

from django_jaccard_rec.models.fields import ExactCharField
from django_jaccard_rec.text.folding import fold


class TagNameField(ExactCharField):
    def deconstruct(self) -> Any:
        # Only its lookups differ, and migrations have no use for those.
        name, _, args, kwargs = super().deconstruct()
        return name, f"{ExactCharField.__module__}.{ExactCharField.__name__}", args, kwargs


class _OnFolded(Lookup):
    def __init__(self, lhs: Any, rhs: Any) -> None:
        if isinstance(lhs, Col) and rhs is not None and not hasattr(rhs, "resolve_expression"):
            folded: Any = lhs.target.model._meta.get_field("folded")
            lhs = folded.get_col(lhs.alias)
            rhs = self.fold_value(rhs)
        super().__init__(lhs, rhs)

    def fold_value(self, value: Any) -> Any:
        return fold(str(value))


class FoldedExact(_OnFolded, lookups.Exact):
    pass


class FoldedContains(_OnFolded, lookups.Contains):
    pass


class FoldedStartsWith(_OnFolded, lookups.StartsWith):
    pass


class FoldedIn(_OnFolded, lookups.In):
    def fold_value(self, value: Any) -> Any:
        return [fold(str(name)) for name in value if name is not None]


TagNameField.register_lookup(FoldedExact, "exact")
TagNameField.register_lookup(FoldedExact, "iexact")
TagNameField.register_lookup(FoldedContains, "icontains")
TagNameField.register_lookup(FoldedStartsWith, "istartswith")
TagNameField.register_lookup(FoldedIn, "in")

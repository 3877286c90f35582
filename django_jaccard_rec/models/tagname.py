"""How tags are looked up: a name by its folded form, and a slug among old slugs too."""

from collections.abc import Iterable
from typing import Any

from django.core.exceptions import EmptyResultSet
from django.db.models import Lookup, lookups
from django.db.models.expressions import Col

from django_jaccard_rec.models.fields import ExactCharField
from django_jaccard_rec.text.folding import fold
from django_jaccard_rec.text.tag_names import UNSTORABLE


def storable(texts: Iterable[object]) -> list[str]:
    """Without those that no tag can have, and that some databases would raise an error for."""
    return [str(text) for text in texts if text is not None and not UNSTORABLE.search(str(text))]


class _FieldWithLookups(ExactCharField):
    def deconstruct(self) -> Any:
        # Only its lookups differ, and migrations have no use for those.
        name, _, args, kwargs = super().deconstruct()
        return name, f"{ExactCharField.__module__}.{ExactCharField.__name__}", args, kwargs


class TagNameField(_FieldWithLookups):
    pass


class TagSlugField(_FieldWithLookups):
    pass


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


class _OrOldSlug(Lookup):
    """Finds a tag by a slug that it had before, unless another tag has that slug now."""

    condition: str

    def as_sql(self, compiler: Any, connection: Any) -> Any:
        if not (isinstance(self.lhs, Col) and self.rhs_is_direct_value()):
            return super().as_sql(compiler, connection)
        slugs = storable(self.rhs if self.lookup_name == "in" else [self.rhs])
        if not slugs:
            raise EmptyResultSet
        opts: Any = self.lhs.target.model._meta
        key, _ = compiler.compile(opts.pk.get_col(self.lhs.alias))
        tables = opts.db_table, opts.get_field("old_slugs").related_model._meta.db_table
        tags, old_slugs = map(connection.ops.quote_name, tables)
        condition = self.condition.format(
            tags=tags, old_slugs=old_slugs, slugs=", ".join(["%s"] * len(slugs))
        )
        return f"{key} {condition}", (*slugs, *slugs)


@TagSlugField.register_lookup
class SlugExact(_OrOldSlug, lookups.Exact):
    # An OR would use no index. With NULL in place of 0, exclude() would match nothing.
    condition = """= COALESCE(
        (SELECT id FROM {tags} WHERE slug = %s), (SELECT tag_id FROM {old_slugs} WHERE slug = %s), 0
    )"""


@TagSlugField.register_lookup
class SlugIn(_OrOldSlug, lookups.In):
    # Without the outer SELECT, MySQL would run the union again for every tag.
    condition = """IN (SELECT id FROM (
        SELECT id FROM {tags} WHERE slug IN ({slugs})
        UNION SELECT tag_id FROM {old_slugs} old_slug WHERE slug IN ({slugs})
        AND NOT EXISTS (SELECT 1 FROM {tags} holder WHERE holder.slug = old_slug.slug)
    ) found_tags)"""


TagNameField.register_lookup(FoldedExact, "exact")
TagNameField.register_lookup(FoldedExact, "iexact")
TagNameField.register_lookup(FoldedContains, "icontains")
TagNameField.register_lookup(FoldedStartsWith, "istartswith")
TagNameField.register_lookup(FoldedIn, "in")

"""What features that read ORM paths have in common."""

from collections.abc import Hashable, Iterable, Iterator, Sequence
from typing import TYPE_CHECKING, Any

from django.db.models import Choices, F, Model, QuerySet, Value
from django.db.models.constants import LOOKUP_SEP

from django_jaccard_rec.db.keys import Key, KeyIn
from django_jaccard_rec.features.base import Feature, Problems, Terms

if TYPE_CHECKING:
    from django_jaccard_rec.recommenders import Recommender

type FieldValue = tuple[Key, int, Any]  # The item's key, the position of the lookup, and a value.


class FieldFeature(Feature):
    def __init__(self, *lookups: str, weight: float = 1.0) -> None:
        super().__init__(weight=weight)
        self.lookups = lookups

    def problems(self, model: type[Model]) -> Problems:
        yield from super().problems(model)
        if not self.lookups:
            hint = f'Name fields one by one: {type(self).__name__}("title", "body").'
            yield 4, f"{self!r} must be given field names.", hint

    def values(
        self, model: type[Model], keys: Sequence[Key], using: str | None
    ) -> Iterator[FieldValue]:
        items: QuerySet[Any] = model._base_manager.using(using).filter(KeyIn("pk", keys))
        # One by one, since joining lookups would multiply their rows.
        for position, lookup in enumerate(self.lookups):
            for key, value in items.order_by().values_list("pk", lookup):
                if value is not None:
                    yield key, position, value

    def unsaved_values(self, obj: Model) -> Iterator[FieldValue]:
        """What `values` would give, under the key `None`."""
        for position, lookup in enumerate(self.lookups):
            if (value := follow(obj, lookup)) is not None:
                yield None, position, value

    def terms(self, recommender: "Recommender", values: Iterable[FieldValue]) -> Terms:
        raise NotImplementedError

    def has_terms(self, recommender: "Recommender", key: Key) -> bool:
        # Judged by the values, since no web process splits text.
        return any(value != "" for _, _, value in self.values(recommender.model, [key], None))

    def read(self, recommender: "Recommender", keys: Sequence[Key], using: str | None) -> Terms:
        return self.terms(recommender, self.values(recommender.model, keys, using))

    def read_unsaved(
        self, recommender: "Recommender", obj: Model, tags: Iterable[str]
    ) -> Sequence[Hashable]:
        return self.terms(recommender, self.unsaved_values(obj)).get(None, ())


def follow(obj: Model, path: str) -> Any:
    """What `values_list(path)` would give. An unsaved object has nothing in to-many relations."""
    name, _, rest = path.partition(LOOKUP_SEP)
    field: Any = obj._meta.pk if name == "pk" else obj._meta.get_field(name)
    if not field.concrete or field.many_to_many:
        return None
    value = getattr(obj, field.attname)
    if value is None:
        return None
    if rest and field.is_relation:
        return follow(getattr(obj, field.name), rest)
    value = field.to_python(value.value if isinstance(value, Choices) else value)
    if not rest:
        return value
    # Only the database can apply a transform. Any row will do, and with none nothing is listed.
    rows = obj._meta.base_manager.alias(rec_given=Value(value, output_field=field))
    return rows.values_list(F(f"rec_given{LOOKUP_SEP}{rest}"), flat=True).first()

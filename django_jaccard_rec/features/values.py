"""Whatever ORM paths lead to, as a feature."""

from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence
from operator import contains
from typing import TYPE_CHECKING, Any

from django.db.models import BooleanField, F, Model, QuerySet
from django.db.models.constants import LOOKUP_SEP
from django.template.defaultfilters import yesno
from django.utils.translation import gettext_lazy

from django_jaccard_rec.db.aggregates import by_key
from django_jaccard_rec.db.keys import Key
from django_jaccard_rec.db.paths import fields_along
from django_jaccard_rec.features.base import Comparison, Shared, Side, Terms, in_common
from django_jaccard_rec.features.fields import FieldFeature, FieldValue
from django_jaccard_rec.features.reached_items import steps_to_items
from django_jaccard_rec.text.folding import fold

if TYPE_CHECKING:
    from django_jaccard_rec.recommenders import Recommender

type _Term = tuple[int, str]  # The position of the lookup, and the folded text of the value.


class Values(FieldFeature):
    """The values at the end of the ORM paths in `lookups`, such as a category or the authors.

    `weight` is relative to the other features. Public reasons count the shared values, and name
    them only if `named` is true, and then none that comes from a hidden item.
    """

    kind = "values"
    label = gettext_lazy("Values")  # type: ignore[assignment]

    def __init__(self, *lookups: str, weight: float = 1.0, named: bool = False) -> None:
        super().__init__(*lookups, weight=weight)
        self.named = named

    def terms(self, recommender: "Recommender", values: Iterable[FieldValue]) -> Terms:
        return by_key((key, term) for key, term, _ in _members(values))

    def shared(self, comparison: Comparison) -> dict[Key, Shared]:
        def read(side: Side) -> dict[Key, list[tuple[_Term, Any]]]:
            assert isinstance(side.feature, Values)
            values = side.feature.values(side.recommender.model, side.keys, None)
            return by_key((key, (term, member)) for key, term, member in _members(values))

        own, theirs = comparison.read_both(read)
        others = {key: [term for term, _ in pairs] for key, pairs in theirs.items()}
        held = set[Hashable]().union(*others.values())
        common = {term: member for term, member in own if term in held}
        # What the entries' own recommender keeps unnamed is not named for another model either.
        named = comparison.for_staff or (self.named and comparison.others.feature.named)
        if not named:
            return in_common(common, others, named=False)
        model = comparison.own.recommender.model
        withheld = set() if comparison.for_staff or not common else self._withheld(comparison)
        names = self._names(model, {t: member for t, member in common.items() if t not in withheld})
        return in_common(names | dict.fromkeys(withheld & common.keys()), others, named=True)

    def _withheld(self, comparison: Comparison) -> set[_Term]:
        """The terms that the owner has only through items that the public may not see."""
        model, (key,) = comparison.own.recommender.model, comparison.own.keys
        terms: dict[bool, set[_Term]] = {False: set(), True: set()}
        for position, lookup in enumerate(self.lookups):
            if steps := steps_to_items(model, lookup):
                item: QuerySet[Any] = model._base_manager.filter(pk=key).order_by()
                rows = list(item.values_list(lookup, *(F(f"{path}__pk") for path in steps)))
                hidden = [
                    comparison.hidden_keys(reached, {row[at] for row in rows} - {None})
                    for at, reached in enumerate(steps.values(), start=1)
                ]
                for value, *keys in rows:
                    found = terms[any(map(contains, hidden, keys, strict=False))]
                    found.update(term for _, term, _ in _members([(key, position, value)]))
        return terms[True] - terms[False]

    def _names(self, model: type[Model], members: dict[_Term, Any]) -> dict[_Term, str]:
        names: dict[_Term, str] = {}
        for position, lookup in enumerate(self.lookups):
            if own := {term: member for term, member in members.items() if term[0] == position}:
                path = fields_along(model, lookup)
                is_transformed = len(path) <= lookup.count(LOOKUP_SEP)
                label = str if is_transformed else _labeller(path[-1], list(own.values()))
                labels = {term: label(member) for term, member in own.items()}
                names.update(sorted(labels.items(), key=lambda pair: pair[1]))
        return names


def _members(values: Iterable[FieldValue]) -> Iterator[tuple[Key, _Term, Any]]:
    for key, position, value in values:
        for member in value if isinstance(value, list) else [value]:
            if member is not None and (text := fold(str(member))):
                yield key, (position, text), member


def _labeller(field: Any, values: Sequence[Any]) -> Callable[[Any], str]:
    if field.is_relation:
        name = field.target_field.name if field.concrete and not field.many_to_many else "pk"
        objects = field.related_model._base_manager.in_bulk(values, field_name=name)
        return lambda value: str(objects.get(value, value))
    if field.choices:
        choices = dict(field.flatchoices)
        return lambda value: str(choices.get(value, value))
    if isinstance(field, BooleanField):
        return lambda value: f"{field.verbose_name}: {yesno(value)}"
    return lambda value: value if isinstance(value, str) else f"{field.verbose_name}: {value}"

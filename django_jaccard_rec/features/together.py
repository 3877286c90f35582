"""A site's own orders, playlists or log of views."""

from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING, Any

from django.core.exceptions import FieldError, ValidationError
from django.db.models import DateField, Model, Q
from django.db.models.constants import LOOKUP_SEP
from django.utils.functional import Promise
from django.utils.text import capfirst
from django.utils.translation import gettext, gettext_lazy, ngettext

from django_jaccard_rec.db.keys import root_model
from django_jaccard_rec.db.paths import fields_along
from django_jaccard_rec.features.base import (
    Feature,
    Problems,
    Shared,
    is_list_of,
    path_problems,
)
from django_jaccard_rec.features.behaviour import BehaviourFeature
from django_jaccard_rec.features.interactions import (
    Interactions,
    SiteRelation,
    owner_field,
)

if TYPE_CHECKING:
    from django_jaccard_rec.recommenders import Recommender


class Together(BehaviourFeature):
    """The site's own groups of items, such as orders or playlists, read in place.

    Each of `paths` leads from the item to its groups, or to a value that names them. `time` is
    the path to when it joined one, and only rows that meet `where` count. With several paths,
    give those two as lists. `verb` is for reasons, in the past tense: "bought".
    """

    kind = "together"
    label = gettext_lazy("Together")  # type: ignore[assignment]
    reads_groups = True

    def __init__(
        self,
        *paths: str,
        weight: float = 1.0,
        time: str | Sequence[str | None] | None = None,
        where: Q | Sequence[Q | None] | None = None,
        verb: Any = None,
    ) -> None:
        super().__init__(weight=weight)
        self.lookups, self.time, self.where, self.verb = paths, time, where, verb

    def interactions(self, recommender: "Recommender") -> Interactions:
        routes = zip(self.lookups, self._each(self.time), self._each(self.where), strict=True)
        return SiteRelation(recommender.model, tuple(routes), verb=self.verb)

    def paths(self, recommender: "Recommender") -> Sequence[str]:
        conditions = (path for where in self._each(self.where) if where for path in _named(where))
        fields = (fields_along(recommender.model, path) for path in conditions)
        filtered = [LOOKUP_SEP.join(field.name for field in path) for path in fields]
        ends = ((path, fields_along(recommender.model, path)[-1:]) for path in self.lookups)
        groups = ((path, end[0].related_model) for path, end in ends if end and end[0].is_relation)
        owners = (
            f"{path}__{name}" for path, model in groups if (name := owner_field(root_model(model)))
        )
        return [*self.lookups, *filter(None, [*self._each(self.time), *filtered]), *owners]

    def fingerprint(self) -> str:
        # Not the verb, which no list depends on and whose text changes with the language.
        bare = Together(*self.lookups, weight=self.weight, time=self.time, where=self.where)
        return Feature.fingerprint(bare)

    def problems(self, model: type[Model]) -> Problems:
        times, wheres = self._each(self.time), self._each(self.where)
        if problems := list(super().problems(model)):
            yield from problems
        elif not (
            len(times) == len(wheres) == len(self.lookups) > 0
            and is_list_of(times, str | None)
            and is_list_of(wheres, Q | None)
            and isinstance(self.verb, str | Promise | None)
        ):
            hint = "time= is a path, where= a Q and verb= text. A list has one for each path."
            yield 4, f"{self!r} needs a path, and options that fit its paths.", hint
        elif problems := list(path_problems(model, filter(None, times), repr(self))):
            yield from problems
        else:
            for path, time, where in zip(self.lookups, times, wheres, strict=True):
                if error := _route_error(model, path, time, where):
                    yield 4, f"{self!r} cannot be read.", error

    def sentence(self, shared: Shared) -> str:
        # Translators: the verb is the site's own, in the past tense, such as "bought".
        text = ngettext(
            "%(verb)s together %(count)d time.", "%(verb)s together %(count)d times.", shared.total
        )
        return str(capfirst(text % {"count": shared.total, "verb": self.verb or gettext("chosen")}))

    def _each(self, option: Any) -> Sequence[Any]:
        return option if isinstance(option, list | tuple) else [option] * len(self.lookups)


def _route_error(model: type[Model], path: str, time: str | None, where: Q | None) -> str | None:
    if time and not isinstance(fields_along(model, time)[-1], DateField):
        return f"{time!r} is not a date or a time."
    along = fields_along(model, path)
    for other in filter(None, [time, *_named(where or Q())]):
        fields = fields_along(model, other)
        many = [at + 1 for at, each in enumerate(fields) if each.one_to_many or each.many_to_many]
        if many and fields[: many[-1]] != along[: many[-1]]:
            return (
                f"{other!r} has several values for one row of {path!r}. "
                "With several paths, give time= and where= as lists, with one for each."
            )
    try:
        SiteRelation(model, [(path, time, where)]).relations()
    except (FieldError, TypeError, ValidationError, ValueError) as error:
        return str(error)
    return None


def _named(condition: Q) -> Iterator[str]:
    for child in condition.children:
        if isinstance(child, Q):
            yield from _named(child)
        elif isinstance(child, tuple):
            yield child[0]

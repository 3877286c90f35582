"""Features made of what people do: favourites, visits, and a site's own groups."""

from collections import Counter
from collections.abc import Hashable, Iterable, Iterator, Sequence
from datetime import datetime
from typing import TYPE_CHECKING, Any

from django.core.exceptions import FieldError, ValidationError
from django.db.models import Count, DateField, Exists, Model, OuterRef, Q, QuerySet
from django.db.models.constants import LOOKUP_SEP
from django.utils.functional import Promise
from django.utils.text import capfirst
from django.utils.translation import gettext, gettext_lazy, ngettext

from django_jaccard_rec.db.keys import Key, KeyIn
from django_jaccard_rec.db.paths import fields_along
from django_jaccard_rec.features.base import (
    Comparison,
    Feature,
    Problems,
    Shared,
    Side,
    Terms,
    is_list_of,
    path_problems,
)
from django_jaccard_rec.features.interactions import (
    Interactions,
    RecordedVisits,
    Relation,
    SiteRelation,
    inactive_rows,
)

if TYPE_CHECKING:
    from django_jaccard_rec.recommenders import Recommender

# A page that gives reasons looks at no more of an item's visits than this.
_VISITS_COMPARED = 500


class BehaviourFeature(Feature):
    """Runs read its `interactions`, with their times, and not terms item by item."""

    def interactions(self, recommender: "Recommender") -> Interactions:
        raise NotImplementedError

    def read(self, recommender: "Recommender", keys: Sequence[Key], using: str | None) -> Terms:
        return {}

    def read_unsaved(
        self, recommender: "Recommender", obj: Model, tags: Iterable[str]
    ) -> Sequence[Hashable]:
        return ()

    def shared(self, comparison: Comparison) -> dict[Key, Shared]:
        own, others = comparison.own, comparison.others
        mine, shared = _relations(own), []
        for relation in _relations(others):
            actors = Q()
            for each in (each for each in mine if each.actors is relation.actors):
                actors |= self._among(each.rows.filter(item_key=own.keys[0]))
            rows = relation.rows.filter(KeyIn("item_key", others.keys), actors)
            if relation.is_of_users and (inactive := inactive_rows()) is not None:
                rows = rows.filter(~Exists(inactive.filter(pk=OuterRef("actor_key"))))
            shared += [relation._replace(rows=rows)] if actors else []
        fewest = 1 if comparison.for_staff else own.recommender.scoring.min_people
        return {key: Shared(count) for key, count in _counts(shared).items() if count >= fewest}

    def _among(self, rows: QuerySet[Any]) -> Q:
        return Q(actor_key__in=rows.values("actor_key"))


def _relations(side: Side) -> list[Relation]:
    assert isinstance(side.feature, BehaviourFeature)
    return side.feature.interactions(side.recommender).relations()


def _counts(relations: list[Relation]) -> dict[Key, int]:
    """Each item's distinct actors. The database counts them where it can, as they may be many."""
    if len(relations) == 1:
        rows = relations[0].rows.values_list("item_key")
        return dict(rows.annotate(rec_count=Count("actor_key", distinct=True)))
    distinct = {
        (*pair, relation.actors)
        for relation in relations
        for pair in relation.rows.values_list("item_key", "actor_key").distinct()
    }
    return Counter(key for key, *_ in distinct)


class Fans(BehaviourFeature):
    """The users who have the item as a favourite."""

    kind = "fans"
    label = gettext_lazy("Fans")  # type: ignore[assignment]

    def interactions(self, recommender: "Recommender") -> Interactions:
        return recommender.fans

    def sentence(self, shared: Shared) -> str:
        if verb := getattr(shared, "verb", None):
            # Translators: the verb is the site's own, in the past tense, such as "bought".
            text = ngettext(
                "%(count)d person %(verb)s both.", "%(count)d people %(verb)s both.", shared.total
            )
        else:
            text = ngettext(
                "%(count)d reader favourited both.",
                "%(count)d readers favourited both.",
                shared.total,
            )
        return text % {"count": shared.total, "verb": verb}


class Visits(BehaviourFeature):
    """The anonymous visits that this app recorded."""

    kind = "visits"
    label = gettext_lazy("Visits")  # type: ignore[assignment]

    def interactions(self, recommender: "Recommender") -> Interactions:
        return RecordedVisits(recommender.model)

    def has_news(self, recommender: "Recommender", since: datetime) -> bool:
        (relation,) = self.interactions(recommender).relations(whole=True)
        return relation.rows.filter(time__gt=since).exists()

    def _among(self, rows: QuerySet[Any]) -> Q:
        visits = rows.order_by("actor_key").values_list("actor_key", flat=True)
        return Q(KeyIn("actor_key", visits[:_VISITS_COMPARED]))

    def sentence(self, shared: Shared) -> str:
        return ngettext(
            "Viewed together in at least %(count)d visit.",
            "Viewed together in at least %(count)d visits.",
            shared.total,
        ) % {"count": shared.total}


class Together(BehaviourFeature):
    """The site's own groups of items, such as orders or playlists, read in place.

    Each of `paths` leads from the item to its groups, or to a value that names them. `time` is
    the path to when it joined one, and only rows that meet `where` count. With several paths,
    give those two as lists. `verb` is for reasons, in the past tense: "bought".
    """

    kind = "together"
    label = gettext_lazy("Together")  # type: ignore[assignment]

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
        return [*self.lookups, *filter(None, [*self._each(self.time), *filtered])]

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

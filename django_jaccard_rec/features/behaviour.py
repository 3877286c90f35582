"""Features made of what people do: favourites, visits, and a site's own groups."""

from collections.abc import Hashable, Iterable, Iterator, Sequence
from typing import TYPE_CHECKING, Any

from django.db.models import Count, Model, Q
from django.db.models.constants import LOOKUP_SEP
from django.utils.translation import gettext_lazy, ngettext

from django_jaccard_rec.db.aggregates import by_key, integers_by_key
from django_jaccard_rec.db.keys import INTEGER, Key, KeyIn, key_kind
from django_jaccard_rec.db.paths import fields_along
from django_jaccard_rec.features.base import Comparison, Feature, Shared, Terms
from django_jaccard_rec.features.interactions import Interactions, RecordedVisits, SiteRelation

if TYPE_CHECKING:
    from django_jaccard_rec.recommenders import Recommender


class BehaviourFeature(Feature):
    """A term is the key of a person or a group."""

    def interactions(self, recommender: "Recommender") -> Interactions:
        raise NotImplementedError

    def table(self, recommender: "Recommender") -> type[Model]:
        return self.interactions(recommender).querysets()[0].model

    def is_unused(self, recommender: "Recommender", using: str) -> bool:
        querysets = self.interactions(recommender).querysets()
        return not any(rows.using(using).exists() for rows in querysets)

    def read(self, recommender: "Recommender", keys: Sequence[Key], using: str | None) -> Terms:
        source = self.interactions(recommender)
        parts = [rows.using(using).filter(KeyIn("item_key", keys)) for rows in source.querysets()]
        if len(parts) == 1 and source.actor_model and key_kind(source.actor_model) is INTEGER:
            return integers_by_key(parts[0], "item_key", "actor_key")
        return by_key(pair for rows in parts for pair in rows.values_list("item_key", "actor_key"))

    def read_unsaved(
        self, recommender: "Recommender", obj: Model, tags: Iterable[str]
    ) -> Sequence[Hashable]:
        return ()

    def shared(self, comparison: Comparison) -> dict[Key, Shared]:
        # Counted by the database, since an item can have any number of fans.
        own, others = comparison.own, comparison.others
        assert isinstance(others.feature, BehaviourFeature)
        actors = Q()
        for rows in self.interactions(own.recommender).querysets():
            actors |= Q(actor_key__in=rows.filter(item_key=own.keys[0]).values("actor_key"))
        counts: dict[Key, int] = {}
        for rows in others.feature.interactions(others.recommender).querysets():
            rows = rows.filter(KeyIn("item_key", others.keys), actors).values_list("item_key")
            for key, count in rows.annotate(rec_count=Count("actor_key", distinct=True)):
                counts[key] = max(count, counts.get(key, 0))
        fewest = 1 if comparison.for_staff else own.recommender.scoring.min_people
        return {key: Shared(count) for key, count in counts.items() if count >= fewest}

    def sentence(self, shared: Shared) -> str:
        return ngettext(
            "%(count)d reader favourited both.", "%(count)d readers favourited both.", shared.total
        ) % {"count": shared.total}


class Fans(BehaviourFeature):
    """The users who have the item as a favourite."""

    kind = "fans"
    label = gettext_lazy("Fans")  # type: ignore[assignment]

    def interactions(self, recommender: "Recommender") -> Interactions:
        return recommender.fans


class Visits(BehaviourFeature):
    """The anonymous visits that this app recorded."""

    kind = "visits"
    label = gettext_lazy("Visits")  # type: ignore[assignment]

    def interactions(self, recommender: "Recommender") -> Interactions:
        return RecordedVisits(recommender.model)


class Together(BehaviourFeature):
    """The site's own groups of items, such as orders or playlists."""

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
        return SiteRelation(recommender.model, tuple(routes))

    def paths(self, recommender: "Recommender") -> Sequence[str]:
        conditions = (path for where in self._each(self.where) if where for path in _named(where))
        fields = (fields_along(recommender.model, path) for path in conditions)
        filtered = [LOOKUP_SEP.join(field.name for field in path) for path in fields]
        return [*self.lookups, *filter(None, self._each(self.time)), *filtered]

    def _each(self, option: Any) -> Sequence[Any]:
        return option if isinstance(option, list | tuple) else [option] * len(self.lookups)


def _named(condition: Q) -> Iterator[str]:
    for child in condition.children:
        if isinstance(child, Q):
            yield from _named(child)
        elif isinstance(child, tuple):
            yield child[0]

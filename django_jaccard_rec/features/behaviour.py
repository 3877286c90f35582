"""Features made of what people do: favourites and visits."""

from collections import defaultdict
from collections.abc import Hashable, Iterable, Sequence
from datetime import datetime
from typing import TYPE_CHECKING, Any

from django.db.models import Count, Exists, Model, OuterRef, Q, QuerySet
from django.db.models.lookups import In
from django.utils.translation import gettext_lazy, ngettext

from django_jaccard_rec.db.joins import NotSought
from django_jaccard_rec.db.keys import Key, KeyIn
from django_jaccard_rec.features.base import (
    Comparison,
    Feature,
    Shared,
    Side,
    Terms,
)
from django_jaccard_rec.features.interactions import (
    Interactions,
    RecordedVisits,
    Relation,
    inactive_rows,
)
from django_jaccard_rec.scoring import Scoring

if TYPE_CHECKING:
    from django_jaccard_rec.recommenders import Recommender

# A page that gives reasons looks at no more of an item's visits than this.
_VISITS_COMPARED = 500


class BehaviourFeature(Feature):
    """Runs read its `interactions`, with their times, and not terms item by item."""

    def interactions(self, recommender: "Recommender") -> Interactions:
        raise NotImplementedError

    def boosted_weight(self, scoring: Scoring) -> float:
        return self.weight * scoring.fan_boost

    def has_terms(self, recommender: "Recommender", key: Key) -> bool:
        querysets = self.interactions(recommender).querysets()
        return any(rows.filter(item_key=key).exists() for rows in querysets)

    @property
    def subject(self) -> Hashable:
        return self  # Counts of orders and of wish lists do not add up.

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
                actors |= self._among(_active(each).filter(item_key=own.keys[0]))
            rows = relation.with_users().filter(KeyIn("item_key", others.keys), actors)
            shared += [relation._replace(rows=rows)] if actors else []
        fewest = 1 if comparison.for_staff else own.recommender.scoring.min_people
        return {key: Shared(count) for key, count, people in _counts(shared) if people >= fewest}

    def _among(self, rows: QuerySet[Any]) -> Q:
        return Q(actor_key__in=rows.values("actor_key"))


def _relations(side: Side) -> list[Relation]:
    assert isinstance(side.feature, BehaviourFeature)
    return side.feature.interactions(side.recommender).relations()


def _active(relation: Relation) -> QuerySet[Any]:
    if not relation.has_users or (inactive := inactive_rows()) is None:
        return relation.rows
    return relation.with_users().filter(~Exists(inactive.filter(pk=OuterRef("user_key"))))


def _counts(relations: list[Relation]) -> list[tuple[Key, int, int]]:
    """Each item's distinct actors, and the people behind them, of whom each guest is one."""
    if len(relations) == 1:  # The database counts them where it can, as they may be many.
        rows = relations[0].rows.values_list("item_key")
        rows = rows.annotate(rec_actors=Count("actor_key", distinct=True))
        if not relations[0].owner:
            return [(key, count, count) for key, count in rows]
        guests = Count("actor_key", distinct=True, filter=Q(user_key__isnull=True))
        return list(rows.annotate(rec_people=Count("user_key", distinct=True) + guests))
    found: defaultdict[Key, dict[Any, Any]] = defaultdict(dict)
    for each in relations:
        user = ["user_key"] if each.has_users else []
        for key, actor, *person in each.rows.values_list("item_key", "actor_key", *user).distinct():
            group = each.actors, actor
            found[key][group] = group if person in ([], [None]) else person[0]
    return [(key, len(groups), len(set(groups.values()))) for key, groups in found.items()]


class Fans(BehaviourFeature):
    """The users who have the item as a favourite."""

    kind = "fans"
    label = gettext_lazy("Fans")  # type: ignore[assignment]
    reads_favourites = True

    def interactions(self, recommender: "Recommender") -> Interactions:
        return recommender.fans

    def _among(self, rows: QuerySet[Any]) -> Q:
        # SQLite would look for each of a popular item's fans once for every entry of its list.
        return Q(In(NotSought("actor_key"), rows.values("actor_key")))

    def sentence(self, shared: Shared) -> str:
        if shared.verb:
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
        return text % {"count": shared.total, "verb": shared.verb}


class Visits(BehaviourFeature):
    """The anonymous visits that this app recorded."""

    kind = "visits"
    label = gettext_lazy("Visits")  # type: ignore[assignment]
    reads_views = True

    def interactions(self, recommender: "Recommender") -> Interactions:
        return RecordedVisits(recommender.model)

    def has_news(self, recommender: "Recommender", since: datetime) -> bool:
        (relation,) = self.interactions(recommender).relations(by_item=False)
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

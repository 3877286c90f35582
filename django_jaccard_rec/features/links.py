"""This app's tags as a feature."""

from collections.abc import Hashable, Iterable, Sequence
from typing import TYPE_CHECKING, Any

from django.db.models import F, Model, QuerySet
from django.utils.translation import gettext_lazy, ngettext

from django_jaccard_rec.db.aggregates import by_key, integers_by_key
from django_jaccard_rec.db.keys import Key, KeyIn
from django_jaccard_rec.features.base import (
    Comparison,
    Feature,
    Shared,
    Side,
    Terms,
    in_common,
    listed,
)
from django_jaccard_rec.models import Tag, TaggedItem
from django_jaccard_rec.scoring import Scoring

if TYPE_CHECKING:
    from django_jaccard_rec.recommenders import Recommender


class Tags(Feature):
    """This app's tags. `weight` is relative to the other features."""

    kind = "tags"
    label = gettext_lazy("Tags")  # type: ignore[assignment]

    def boosted_weight(self, scoring: Scoring) -> float:
        return self.weight * scoring.tag_boost

    def table(self, recommender: "Recommender") -> type[Model]:
        return TaggedItem

    def is_unused(self, recommender: "Recommender", using: str) -> bool:
        return not TaggedItem.objects.using(using).of_model(recommender.model).exists()

    def read(self, recommender: "Recommender", keys: Sequence[Key], using: str | None) -> Terms:
        links = self.links(recommender, using).filter(KeyIn("item_key", keys))
        return integers_by_key(links, "item_key", "tag_id")

    def links(self, recommender: "Recommender", using: str | None) -> QuerySet[Any]:
        links = TaggedItem.objects.using(using).of_model(recommender.model)
        return links.annotate(item_key=F("item_key"))

    def read_unsaved(
        self, recommender: "Recommender", obj: Model, tags: Iterable[str]
    ) -> Sequence[Hashable]:
        ids = dict(Tag.objects.filter(KeyIn("folded", tags)).values_list("folded", "pk"))
        return [ids.get(name, name) for name in tags]

    def shared(self, comparison: Comparison) -> dict[Key, Shared]:
        def read(side: Side) -> dict[Key, list[tuple[str, str]]]:
            links = TaggedItem.objects.of_model(side.recommender.model)
            links = links.filter(KeyIn("item_key", side.keys))
            rows = links.values_list(F("item_key"), "tag__folded", "tag__name")
            return by_key((key, (folded, name)) for key, folded, name in rows)

        own, others = comparison.read_both(read)
        return in_common({tag: tag[1] for tag in sorted(own)}, others, named=True)

    def sentence(self, shared: Shared) -> str:
        text = ngettext("Shared tag: %(names)s.", "Shared tags: %(names)s.", len(shared.names))
        return text % {"names": listed(shared.names)}

"""Why an item is in a list, as data and as a sentence."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from operator import attrgetter
from typing import Any

from django.utils.translation import gettext

from django_jaccard_rec.db.aggregates import by_key
from django_jaccard_rec.features.base import Feature, Shared, listed
from django_jaccard_rec.reading.instances import Source


@dataclass(frozen=True, kw_only=True)
class Part:
    """One feature's part of a score, or one of the parts of a user's."""

    kind: str
    score: float
    lookups: tuple[str, ...] = ()
    # How many terms the two items share now, and the names of those that are safe to show.
    count: int = 0
    shared: tuple[str, ...] = ()
    feature: Feature | None = field(default=None, compare=False, repr=False)

    @property
    def label(self) -> str:
        name = (
            self.feature.label
            if self.feature
            else {
                "similar_users": gettext("Similar users"),
                "favourites": gettext("Likeness to favourites"),
                "popularity": gettext("Popularity"),
                "indirect": gettext("Likeness to related items"),
                "earlier": gettext("Features declared at the last run"),
            }.get(self.kind, self.kind)
        )
        return f"{name} ({', '.join(self.lookups)})" if self.lookups else str(name)


@dataclass(frozen=True, kw_only=True)
class Explanation:
    """False, and otherwise empty, for an item that is not listed or that is hidden."""

    source: str | None = None
    score: float = 0.0
    parts: tuple[Part, ...] = ()
    because: tuple[Any, ...] = ()
    verb: Any = field(default=None, compare=False, repr=False)  # The site's own for "favourited".
    of_readers: bool = field(default=True, compare=False, repr=False)  # Or else of shoppers, say.

    @property
    def tags(self) -> tuple[str, ...]:
        return self._shared("tags")

    @property
    def words(self) -> tuple[str, ...]:
        return self._shared("words")

    @property
    def values(self) -> tuple[str, ...]:
        return self._shared("values")

    @property
    def shared_fans(self) -> int:
        return max((part.count for part in self.parts if part.kind == "fans"), default=0)

    def __bool__(self) -> bool:
        return self.source is not None

    def __str__(self) -> str:
        if self.source is None:
            return gettext("Not in this list.")
        if self.source == Source.PINNED:
            return gettext("Picked by the editors.")
        largest = max(self.parts, key=attrgetter("score"), default=None)
        if self.source == Source.POPULAR or (largest and largest.kind == "popularity"):
            if self.of_readers:
                return gettext("Popular with readers.")
            return gettext("A popular choice.")
        if self.because:
            titles = [gettext("“%(title)s”") % {"title": item} for item in self.because]
            return self._because() % {"items": listed(titles), "verb": self.verb}
        if sentences := " ".join(dict.fromkeys(self._sentences())):
            return sentences
        if self.source == Source.SIMILAR:
            return gettext("Similar to this one.")
        if self.source == Source.INDIRECT:
            return gettext("Related to similar items.")
        if self.verb:
            # Translators: the verb is the site's own, in the past tense, such as "bought".
            return gettext("Based on what you %(verb)s.") % {"verb": self.verb}
        return gettext("Based on your favourites.")

    def _because(self) -> str:
        if self.verb:
            # Translators: the verb is the site's own, in the past tense, such as "bought".
            return gettext("Because you %(verb)s %(items)s.")
        return gettext("Because you favourited %(items)s.")

    def _shared(self, kind: str) -> tuple[str, ...]:
        names = (name for part in self.parts if part.kind == kind for name in part.shared)
        return tuple(dict.fromkeys(names))

    def _sentences(self) -> Iterator[str]:
        for parts in by_key(
            (part.feature and part.feature.subject, part) for part in self.parts if part.count
        ).values():
            names = self._shared(parts[0].kind)
            shared = Shared(sum(part.count for part in parts), names, verb=self.verb)
            if sentence := parts[0].feature.sentence(shared):
                yield sentence


class HistoryExplanation(Explanation):
    def _because(self) -> str:
        return gettext("Because you read %(items)s.")


class BasketExplanation(Explanation):
    def _because(self) -> str:
        return gettext("Goes with %(items)s.")

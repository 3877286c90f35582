"""Why an item is in a list, as data and as a sentence."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

from django.utils.translation import gettext, ngettext

from django_jaccard_rec.reading.instances import Source

_NAMED_IN_TEXT = 5


@dataclass(frozen=True, kw_only=True)
class Part:
    """One feature's part of a score, or one half of a user's."""

    kind: str
    score: float
    lookups: tuple[str, ...] = ()
    # How many terms the two items share now, and the names of those that are safe to show.
    count: int = 0
    shared: tuple[str, ...] = ()

    @property
    def label(self) -> str:
        name = {
            "tags": gettext("Tags"),
            "words": gettext("Words"),
            "values": gettext("Values"),
            "fans": gettext("Fans"),
            "similar_users": gettext("Similar users"),
            "favourites": gettext("Likeness to favourites"),
            "earlier": gettext("Features declared at the last run"),
        }.get(self.kind, self.kind)
        return f"{name} ({', '.join(self.lookups)})" if self.lookups else name


@dataclass(frozen=True, kw_only=True)
class Explanation:
    """False, and otherwise empty, for an item that is not listed or that is hidden."""

    source: str | None = None
    score: float = 0.0
    parts: tuple[Part, ...] = ()
    because: tuple[Any, ...] = ()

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
        if self.source == Source.POPULAR:
            return gettext("Popular with readers.")
        if self.because:
            titles = [gettext("“%(title)s”") % {"title": item} for item in self.because]
            return gettext("Because you favourited %(items)s.") % {"items": _listed(titles)}
        if self.source == Source.SIMILAR:
            return " ".join(self._sentences()) or gettext("Similar to this one.")
        return gettext("Based on your favourites.")

    def _shared(self, kind: str) -> tuple[str, ...]:
        names = (name for part in self.parts if part.kind == kind for name in part.shared)
        return tuple(dict.fromkeys(names))

    def _sentences(self) -> Iterator[str]:
        if tags := self.tags:
            text = ngettext("Shared tag: %(names)s.", "Shared tags: %(names)s.", len(tags))
            yield text % {"names": _listed(tags)}
        if words := self.words:
            text = ngettext("Shared word: %(names)s.", "Shared words: %(names)s.", len(words))
            yield text % {"names": _listed(words)}
        if values := self.values:
            yield gettext("In common: %(names)s.") % {"names": _listed(values)}
        if fans := self.shared_fans:
            yield ngettext(
                "%(count)d reader favourited both.", "%(count)d readers favourited both.", fans
            ) % {"count": fans}


def _listed(names: Sequence[str]) -> str:
    # Translators: separates the members of a list.
    text = gettext(", ").join(names[:_NAMED_IN_TEXT])
    if len(names) <= _NAMED_IN_TEXT:
        return text
    more = len(names) - _NAMED_IN_TEXT
    return gettext("%(names)s and %(more)d more") % {"names": text, "more": more}

"""The entries of a list that a member of staff may view, ready to draw."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

from django.utils.translation import gettext_lazy as _

from django_jaccard_rec.admin.access import Access, Link
from django_jaccard_rec.db.keys import Key, KeyIn
from django_jaccard_rec.explanations.building import InspectedEntry
from django_jaccard_rec.explanations.results import Part
from django_jaccard_rec.reading.stored import OwnedList

_TERMS_SHOWN = 8
_MARKS = {
    "pinned": _("pinned"),
    "blocked": _("blocked"),
    "hidden": _("hidden"),
    "moved": _("in another partition"),
    "favourited": _("favourited"),
    "dismissed": _("dismissed"),
    "inactive": _("inactive"),
    "missing": _("missing"),
}


@dataclass(frozen=True, kw_only=True)
class Row:
    link: Link | None  # None if it has been deleted.
    rank: int | None
    score: float
    parts: Sequence[Part]
    marks: set[str]
    because: list[Link] = field(default_factory=list)

    @property
    def reaches_readers(self) -> bool:
        return self.marks <= {"pinned"}

    @property
    def labelled_marks(self) -> list[tuple[str, Any]]:
        return [(mark, label) for mark, label in _MARKS.items() if mark in self.marks]


@dataclass(frozen=True, kw_only=True)
class Bar:
    part: Part
    width: str  # A percentage. Text, so that no locale gives it a comma.
    terms: Sequence[str]
    more_terms: int


def item_rows(access: Access, entries: Sequence[InspectedEntry], moved: set[Key]) -> list[Row]:
    because = [item.pk for entry in entries for item in entry.explanation.because]
    items = access.load([*(entry.key for entry in entries), *because])
    entries = [entry for entry in entries if entry.key in items or entry.item is None]
    # Numbered afresh: a gap would tell of an entry that was left out.
    stored = sorted(entry.rank for entry in entries if entry.rank)
    ranks: dict[int | None, int] = {old: new for new, old in enumerate(stored, start=1)}
    return [
        Row(
            link=access.link(items[entry.key]) if entry.key in items else None,
            rank=ranks.get(entry.rank),
            score=entry.explanation.score,
            parts=entry.explanation.parts if entry.key in items else (),
            marks=_marks(entry, moved) if entry.key in items else {"missing"},
            because=[access.link(items[f.pk]) for f in entry.explanation.because if f.pk in items],
        )
        for entry in entries
    ]


def user_rows(access: Access, owned: OwnedList) -> list[Row]:
    keys = owned.entries.keys
    users = access.load(keys)
    everyone = access.model._base_manager.filter(KeyIn("pk", keys))
    existing = set(everyone.values_list("pk", flat=True))
    rows: list[Row] = []
    for key, score in zip(keys, owned.entries.scores, strict=True):
        if user := users.get(key):
            link, marks = access.link(user), set() if user.is_active else {"inactive"}
        elif key not in existing:
            link, marks = None, {"missing"}
        else:
            continue
        parts = [Part(kind="favourites", score=score)]
        rows.append(Row(link=link, rank=len(rows) + 1, score=score, parts=parts, marks=marks))
    return rows


def longest_part(rows: Sequence[Row]) -> float:
    """What a full bar stands for. Most scores are far below 1, and would not show against it."""
    return max((part.score for row in rows for part in row.parts), default=0.0)


def bars(row: Row, longest: float) -> list[Bar]:
    return [
        Bar(
            part=part,
            width=f"{100 * part.score / longest if longest else 0:.1f}%",
            terms=part.shared[:_TERMS_SHOWN],
            more_terms=part.count - len(part.shared[:_TERMS_SHOWN]),
        )
        for part in row.parts
    ]


def _marks(entry: InspectedEntry, moved: set[Key]) -> set[str]:
    flags = {
        "pinned": entry.pinned,
        "blocked": entry.blocked,
        "hidden": entry.hidden,
        "moved": entry.key in moved and not entry.pinned,
        "favourited": entry.favourited,
        "dismissed": entry.dismissed,
    }
    return {mark for mark, is_set in flags.items() if is_set}

"""The entries of a list that a member of staff may view, ready to draw."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from django.utils.translation import gettext_lazy as _

from django_jaccard_rec.db.keys import Key, KeyIn
from django_jaccard_rec.explanations.building import InspectedEntry
from django_jaccard_rec.explanations.results import Part
from django_jaccard_rec.panel.access import Link, ModelAccess
from django_jaccard_rec.reading.stored import OwnedList

_SHARED_SHOWN = 3
_STATES = {
    "pinned": (_("pinned"), _("An editor put it first.")),
    "blocked": (_("blocked"), _("An editor took it out.")),
    "hidden": (_("hidden"), _("Readers may not see it.")),
    "apart": (_("kept apart"), _("It is of another language, site or section, or is a variant.")),
    "favourited": (_("favourited"), _("It is already one of the user’s favourites.")),
    "dismissed": (_("dismissed"), _("The user is not interested in it.")),
    "skipped": (_("passed over"), _("Readers are given other entries ahead of it.")),
    "inactive": (_("inactive"), _("The account is deactivated.")),
    "missing": (_("missing"), _("It was deleted.")),
}


@dataclass(frozen=True, kw_only=True)
class Row:
    key: Key
    link: Link | None  # None if it has been deleted.
    states: set[str] = field(default_factory=set)
    rank: int | None = None
    score: float = 0.0
    parts: Sequence[Part] = ()
    because: Sequence[Link] = ()
    more_because: int = 0

    @property
    def reaches_readers(self) -> bool:
        return self.states <= {"pinned"}

    @property
    def labelled_states(self) -> list[tuple[str, Any, Any]]:
        return [(state, *texts) for state, texts in _STATES.items() if state in self.states]


def item_rows(
    access: ModelAccess, entries: Sequence[InspectedEntry], apart: Collection[Key] = ()
) -> list[Row]:
    because = [item.pk for entry in entries for item in entry.explanation.because]
    items = access.load([*(entry.key for entry in entries), *because])
    entries = [entry for entry in entries if entry.key in items or entry.item is None]
    # Numbered afresh: a gap would tell of an entry that was left out.
    stored = sorted(entry.rank for entry in entries if entry.rank)
    ranks: dict[int | None, int] = {old: new for new, old in enumerate(stored, start=1)}
    return [
        Row(
            key=entry.key,
            link=access.link(items[entry.key]) if entry.key in items else None,
            rank=ranks.get(entry.rank),
            score=entry.explanation.score,
            parts=entry.explanation.parts if entry.key in items else (),
            states=_states(entry, apart) if entry.key in items else {"missing"},
            because=[access.link(items[f.pk]) for f in entry.explanation.because if f.pk in items],
        )
        for entry in entries
    ]


def user_rows(
    access: ModelAccess, owned: OwnedList, shared: Mapping[Key, Sequence[Link]]
) -> list[Row]:
    """`shared` has the favourites that each user has in common with the list's owner."""
    keys = owned.entries.keys
    users = access.load(keys)
    everyone = access.model._base_manager.filter(KeyIn("pk", keys))
    existing = set(everyone.values_list("pk", flat=True))
    rows: list[Row] = []
    for key, score in zip(keys, owned.entries.scores, strict=True):
        if user := users.get(key):
            link, states = access.link(user), set() if user.is_active else {"inactive"}
        elif key not in existing:
            link, states = None, {"missing"}
        else:
            continue
        both = shared.get(key, ())
        row = Row(
            key=key,
            link=link,
            states=states,
            rank=len(rows) + 1,
            score=score,
            parts=[Part(kind="favourites", score=score)],
            because=both[:_SHARED_SHOWN],
            more_because=len(both[_SHARED_SHOWN:]),
        )
        rows.append(row)
    return rows


def _states(entry: InspectedEntry, apart: Collection[Key]) -> set[str]:
    flags = {
        "pinned": entry.pinned,
        "blocked": entry.blocked,
        "hidden": entry.hidden,
        "apart": entry.key in apart,
        "favourited": entry.favourited,
        "dismissed": entry.dismissed,
    }
    return {state for state, is_set in flags.items() if is_set}

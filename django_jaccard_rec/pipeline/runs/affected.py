"""Who stands in whose related list, to find the lists that a change can reach."""

from collections.abc import Callable, Sequence
from itertools import chain, compress

import numpy as np

from django_jaccard_rec.db.keys import INTEGER, Key, KeyKind
from django_jaccard_rec.engine.blending import RelatedSpace
from django_jaccard_rec.engine.entries import find_holders, renumber
from django_jaccard_rec.engine.ranking import NOBODY, Lists
from django_jaccard_rec.engine.sets import Array
from django_jaccard_rec.pipeline.data.numbering import KeyRows, relocate
from django_jaccard_rec.pipeline.storage.list_store import ListTable

_GONE = -2


class ListedItems:
    def __init__(self, items: KeyRows, length: int) -> None:
        self._keys: list[Key] = items.keys
        self._entries = np.full((len(items), length), NOBODY, np.int32)
        self._lowest = np.zeros(len(items))  # 0 while a list has room.

    def load(self, table: ListTable, items: KeyRows) -> None:
        kind = table.entry_kind
        length, unpack = self._entries.shape[1], _unpacker(kind, items)
        for page in table.pages("entry_keys", "entry_scores"):
            texts, keys, scores = zip(*page, strict=True)
            owners = items.rows(list(map(kind.parse, texts)))
            rows, lengths = unpack(keys)
            entries = np.full((len(page), length), NOBODY, np.int32)
            entries[np.arange(length) < lengths[:, None]] = np.where(rows == NOBODY, _GONE, rows)
            lowest, full = np.zeros(len(page)), lengths == length
            last = [each[8 * length - 8 : 8 * length] for each in compress(scores, full.tolist())]
            lowest[full] = np.frombuffer(b"".join(last), "<f8")
            present = owners != NOBODY
            self._entries[owners[present]] = entries[present]
            self._lowest[owners[present]] = lowest[present]

    def align(self, items: KeyRows) -> None:
        if items.keys is self._keys:
            return
        moved = items.rows(self._keys)
        # The two markers index from the end, and so map to themselves.
        renamed = np.append(
            np.where(moved == NOBODY, _GONE, moved), np.array([_GONE, NOBODY], np.int32)
        )
        entries = np.full((len(items), self._entries.shape[1]), NOBODY, np.int32)
        renumber(self._entries, moved, renamed, entries)
        self._entries = entries
        self._lowest = relocate(self._lowest, moved, len(items), 0)
        self._keys = items.keys

    def reached_by(self, changed: Array, space: RelatedSpace) -> Array:
        """By item: whether it changed, or a changed or departed one enters or leaves its list."""
        holds_one = self._holding(changed)
        entered = space.lists_entered(changed, self._lowest)
        reached: Array = changed | holds_one | entered
        return reached

    def holding_departed(self) -> Array:
        """By owner: whether its list has an entry that has left."""
        return self._holding(np.zeros(len(self._keys), bool))

    def _holding(self, changed: Array) -> Array:
        wanted, holding = np.append(changed, [True, False]), np.zeros(len(changed), bool)
        find_holders(self._entries, wanted, holding)
        return holding

    def record(self, lists: Lists) -> Array:
        """Take on new lists, and return the owners of those that gained or lost an item."""
        before = self._entries[lists.owners]
        self._entries[lists.owners], self._lowest[lists.owners] = lists.rows, lists.scores[:, -1]
        if (before == NOBODY).all():  # As in a full run, which need not pay for the sorting.
            differ = lists.rows[:, 0] != NOBODY
        else:
            differ = (np.sort(before) != np.sort(lists.rows)).any(axis=1)
        owners: Array = lists.owners[differ]
        return owners


def _unpacker(kind: KeyKind, items: KeyRows) -> Callable[[Sequence[bytes]], tuple[Array, Array]]:
    """From lists of packed keys to each key's row or NOBODY, and each list's length."""

    def one_by_one(packed: Sequence[bytes]) -> tuple[Array, Array]:
        lists = [kind.unpack(bytes(each)) for each in packed]
        return items.rows(list(chain(*lists))), np.fromiter(map(len, lists), int)

    if not (kind.width and items.keys):
        return one_by_one
    # Read like this, packed keys sort as the keys do.
    known = np.frombuffer(kind.pack(items.keys), "<i8" if kind is INTEGER else f"S{kind.width}")

    def at_once(packed: Sequence[bytes]) -> tuple[Array, Array]:
        keys = np.frombuffer(b"".join(packed), known.dtype)
        rows = known[:-1].searchsorted(keys)  # A key past the last then lands on the last.
        lengths = np.fromiter(map(len, packed), int) // known.itemsize
        return np.where(known[rows] == keys, rows, NOBODY), lengths

    return at_once

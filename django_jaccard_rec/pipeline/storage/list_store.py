"""The stored lists of one kind: what is there, and replacing those that differ."""

from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np
from django.db import router
from django.db.models import Model

from django_jaccard_rec.db.bulk import insert_rows
from django_jaccard_rec.db.keys import Key, KeyIn, key_kind, type_id
from django_jaccard_rec.engine.ranking import NOBODY, Lists
from django_jaccard_rec.engine.sets import Array
from django_jaccard_rec.models import ListKind, StoredList
from django_jaccard_rec.pipeline.data.numbering import KeyRows, rows_of, scramble
from django_jaccard_rec.pipeline.runs.records import Fence

_COLUMNS = [
    "model",
    "kind",
    "target",
    "owner",
    "fingerprint",
    "digest",
    "entry_keys",
    "entry_scores",
]
_ROWS_PER_READ = 20_000
ROWS_PER_WRITE = 6000


class Packed(NamedTuple):
    """Table rows for those of a batch's lists that differ from the stored ones."""

    rows: list[tuple[Any, ...]]
    replaced: list[str]


class ListStore:
    def __init__(
        self, model: type[Model], kind: ListKind, owner: type[Model], target: type[Model]
    ) -> None:
        self._address = (type_id(model), kind.value, type_id(target))
        self._owner_kind, self._entry_kind = key_kind(owner), key_kind(target)
        self._using = router.db_for_write(StoredList)
        address = dict(zip(_COLUMNS, self._address, strict=False))
        self._table = StoredList.objects.using(self._using).filter(**address)
        self._queue = Packed([], [])
        self._owners: list[Key] | None = None
        # By owner, as is everything below. A stored list never has a digest of 0.
        self._digests = self._fingerprints = np.empty(0, np.int64)

    def pages(self, *columns: str) -> Iterator[list[tuple[Any, ...]]]:
        """(owner, *columns) of every stored list, a short query at a time."""
        rows = self._table.order_by("owner").values_list("owner", *columns)
        page = list(rows[:_ROWS_PER_READ])
        while page:
            yield page
            more = rows.filter(owner__gt=page[-1][0])[:_ROWS_PER_READ]
            page = list(more) if len(page) == _ROWS_PER_READ else []

    def align(self, owners: KeyRows, fingerprints: Array, entries: KeyRows) -> list[Key]:
        """Take on the current owners and possible entries. Returns owners that have left."""
        if self._owners is None:
            self._owners, hashes = [], [np.empty((0, 2), np.int64)]
            for page in self.pages("digest", "fingerprint"):
                texts, *columns = zip(*page, strict=True)
                self._owners.extend(map(self._owner_kind.parse, texts))
                hashes.append(np.array(columns, np.int64).T)
            self._digests, self._fingerprints = np.concatenate(hashes).T
        moved = rows_of(self._owners, owners.row_of)
        gone = np.flatnonzero((moved == NOBODY) & (self._digests != 0))
        left = [self._owners[row] for row in gone.tolist()]
        self._digests = relocate(self._digests, moved, len(owners), 0)
        self._fingerprints = relocate(self._fingerprints, moved, len(owners), 0)
        self._owners, self._current = owners.keys, fingerprints.view(np.int64)
        self._entries = entries
        self._entry_codes = np.append(entries.codes, np.uint64(0))
        if width := self._entry_kind.width:
            packed = self._entry_kind.pack(entries.keys) + bytes(width)
            self._packed_keys = np.frombuffer(packed, f"V{width}")
        return left

    def outdated(self) -> Array:
        """By owner: whether its list is missing, or was computed from another set."""
        outdated: Array = (self._digests == 0) | (self._fingerprints != self._current)
        return outdated

    def distrust(self, owners: Array) -> None:
        """Rewrite these lists even if they come out the same: a delete may have removed them."""
        self._digests[owners] = 2

    def pack(self, lists: Lists) -> Packed:
        """Safe to call from several threads, for different owners."""
        assert self._owners is not None
        digests, owners = self._digest(lists), lists.owners
        differ = (digests != self._digests[owners]) | (
            self._current[owners] != self._fingerprints[owners]
        )
        lists, digests = Lists(*(array[differ] for array in lists)), digests[differ]
        owners = lists.owners
        texts = [str(self._owners[row]) for row in owners.tolist()]
        replaced = [texts[line] for line in np.flatnonzero(self._digests[owners]).tolist()]
        self._digests[owners], self._fingerprints[owners] = digests, self._current[owners]

        lengths = (lists.rows != NOBODY).sum(axis=1).tolist()
        scores = _lines(lists.scores.astype("<f8", copy=False), lengths)
        if lists.shares.size:
            shares = _lines(lists.shares.astype("<u2", copy=False), lengths)
            scores = list(map(bytes.__add__, scores, shares))
        columns = (texts, self._current[owners].tolist(), digests.tolist())
        rows = zip(*columns, self._pack_keys(lists.rows, lengths), scores, strict=True)
        return Packed(list(map(self._address.__add__, rows)), replaced)

    def _digest(self, lists: Lists) -> Array:
        entries = self._entry_codes[lists.rows] ^ lists.scores.view(np.uint64)
        for part in range(lists.shares.shape[2]):
            entries = entries * np.uint64(65537) + lists.shares[:, :, part]
        places = scramble(np.arange(1, lists.rows.shape[1] + 1, dtype=np.uint64)) | np.uint64(1)
        digests: Array = ((entries ^ (entries >> np.uint64(31))) @ places).view(np.int64) | 1
        return digests

    def _pack_keys(self, rows: Array, lengths: list[int]) -> list[bytes]:
        if self._entry_kind.width:
            return _lines(self._packed_keys[rows], lengths)
        keys = self._entries.keys
        return [
            self._entry_kind.pack([keys[row] for row in line[:length]])
            for line, length in zip(rows.tolist(), lengths, strict=True)
        ]

    def put(self, packed: Packed, fence: Fence) -> int:
        """Queue rows for writing, and return their number."""
        self._queue.rows.extend(packed.rows)
        self._queue.replaced.extend(packed.replaced)
        if len(self._queue.rows) >= ROWS_PER_WRITE:
            self.flush(fence)
        return len(packed.rows)

    def flush(self, fence: Fence) -> None:
        (rows, replaced), self._queue = self._queue, Packed([], [])
        if rows:
            with fence.transaction():
                if replaced:
                    self._table.filter(KeyIn("owner", replaced)).delete()
                insert_rows(StoredList, _COLUMNS, rows, using=self._using)

    def remove(self, owners: list[Key], fence: Fence) -> None:
        for start in range(0, len(owners), ROWS_PER_WRITE):
            texts = map(str, owners[start : start + ROWS_PER_WRITE])
            with fence.transaction():
                self._table.filter(KeyIn("owner", texts)).delete()


def relocate(values: Array, moved: Array, count: int, blank: int) -> Array:
    """`values` by old row, arranged by the new rows in `moved`."""
    arranged = np.full((count, *values.shape[1:]), blank, values.dtype)
    arranged[moved[moved != NOBODY]] = values[moved != NOBODY]
    return arranged


def _lines(table: Array, lengths: list[int]) -> list[bytes]:
    """The bytes of the first `length` places of each line of `table`."""
    if not lengths:
        return []
    data = table.tobytes()
    line = len(data) // len(lengths)
    place = line // table.shape[1]
    starts = range(0, len(data), line)
    return [data[at : at + place * length] for at, length in zip(starts, lengths, strict=True)]

"""The stored lists of one kind: what is there, and replacing those that differ."""

from collections.abc import Iterator, Sequence
from itertools import batched, compress
from typing import Any, NamedTuple
from zlib import crc32

import numpy as np
from django.db import router
from django.db.models import Model

from django_jaccard_rec.db.bulk import insert_rows
from django_jaccard_rec.db.keys import Key, KeyIn, key_kind
from django_jaccard_rec.engine.ranking import NOBODY, Lists
from django_jaccard_rec.engine.sets import Array
from django_jaccard_rec.models import ListKind, StoredList
from django_jaccard_rec.models.list_format import target_id
from django_jaccard_rec.pipeline.data.numbering import KeyRows, relocate, scramble
from django_jaccard_rec.pipeline.storage.writer import Writer
from django_jaccard_rec.recommenders import Recommender

_ADDRESS = ["recommender", "kind", "listed"]
_COLUMNS = [*_ADDRESS, "owner", "fingerprint", "digest", "entry_keys", "entry_scores", "evidence"]
_ENTRIES_PER_READ = 400_000
ROWS_PER_WRITE = 6000
# A list's digest is odd, so neither of these equals one.
_NOT_STORED = 0
_NOT_KNOWN = 2


class Packed(NamedTuple):
    """Table rows for those of a batch's lists that differ from the stored ones."""

    rows: list[tuple[Any, ...]]
    replaced: list[str]


class Stored(NamedTuple):
    """By owner, the hashes in its stored row."""

    owners: list[Key]
    digests: Array
    fingerprints: Array


class ListTable:
    """The rows of one recommender's lists of one kind."""

    def __init__(
        self, recommender: Recommender, kind: ListKind, owner: type[Model], target: type[Model]
    ) -> None:
        self.address = (recommender.list_id, kind.value, target_id(target))
        self.page_size = min(_ENTRIES_PER_READ // recommender.stored, 20_000)
        self.owner_kind, self.entry_kind = key_kind(owner), key_kind(target)
        rows = StoredList.objects.using(router.db_for_write(StoredList))
        self._rows = rows.filter(**dict(zip(_ADDRESS, self.address, strict=True)))

    def pages(self, *columns: str) -> Iterator[list[tuple[Any, ...]]]:
        """(owner, *columns) of every stored list, a short query at a time."""
        rows = self._rows.order_by("owner").values_list("owner", *columns)
        page = list(rows[: self.page_size])
        while page:
            yield page
            more = rows.filter(owner__gt=page[-1][0])[: self.page_size]
            page = list(more) if len(page) == self.page_size else []

    def stored(self) -> Stored:
        owners: list[Key] = []
        hashes = [np.empty((0, 2), np.int64)]
        for page in self.pages("digest", "fingerprint"):
            texts, *columns = zip(*page, strict=True)
            owners.extend(map(self.owner_kind.parse, texts))
            hashes.append(np.array(columns, np.int64).T)
        return Stored(owners, *np.concatenate(hashes).T)

    def write(self, packed: Packed, writer: Writer) -> None:
        with writer.transaction(len(packed.rows)):
            if packed.replaced:
                self._rows.filter(KeyIn("owner", packed.replaced)).delete()
            insert_rows(StoredList, _COLUMNS, packed.rows, using=self._rows.db)

    def remove(self, owners: list[Key], writer: Writer) -> None:
        for texts in batched(map(str, owners), ROWS_PER_WRITE):
            self.write(Packed([], list(texts)), writer)


class ListStore:
    """One run's writes to a table. `fingerprints` hash what each owner's list is computed from."""

    def __init__(
        self,
        table: ListTable,
        writer: Writer,
        owners: KeyRows,
        fingerprints: Array,
        entries: KeyRows,
        before: Stored | None = None,
    ) -> None:
        before = before or table.stored()
        moved = owners.rows(before.owners)
        gone = np.flatnonzero((moved == NOBODY) & (before.digests != _NOT_STORED))
        self.table, self._writer, self._entries = table, writer, entries
        self.departed = [before.owners[row] for row in gone.tolist()]
        self.stored = Stored(
            owners.keys,
            relocate(before.digests, moved, len(owners), _NOT_STORED),
            relocate(before.fingerprints, moved, len(owners), 0),
        )
        self._current = fingerprints.view(np.int64)
        self._queue = Packed([], [])
        # Each with one more element, which NOBODY indexes.
        self._entry_codes = np.append(entries.codes, np.uint64(0))
        kind = table.entry_kind
        self._packed_keys = None
        if kind.width:
            packed = kind.pack(entries.keys) + bytes(kind.width)
            self._packed_keys = np.frombuffer(packed, f"V{kind.width}")

    def outdated(self) -> Array:
        """By owner: whether its list is missing, or was computed from something else."""
        _, digests, fingerprints = self.stored
        outdated: Array = (digests == _NOT_STORED) | (fingerprints != self._current)
        return outdated

    def distrust(self, owners: Array) -> None:
        """Rewrite these lists even if they come out the same: a delete may have removed them."""
        self.stored.digests[owners] = _NOT_KNOWN

    def pack(self, lists: Lists, evidence: Sequence[bytes] | None = None) -> Packed:
        """`evidence` has bytes for each list. Safe in several threads, for different owners."""
        stored, digests = self.stored, self._digest(lists, evidence)
        current = self._current[lists.owners]
        differ = digests != stored.digests[lists.owners]
        differ |= current != stored.fingerprints[lists.owners]
        lists = Lists(*(array[differ] for array in lists))
        owners, digests, current = lists.owners, digests[differ], current[differ]
        texts = [str(stored.owners[row]) for row in owners.tolist()]
        replaced = list(compress(texts, (stored.digests[owners] != _NOT_STORED).tolist()))
        stored.digests[owners], stored.fingerprints[owners] = digests, current

        lengths = (lists.rows != NOBODY).sum(axis=1).tolist()
        scores = _lines(lists.scores.astype("<f8", copy=False), lengths)
        if lists.shares.size:
            shares = _lines(lists.shares.astype("<u2", copy=False), lengths)
            scores = list(map(bytes.__add__, scores, shares, strict=True))
        noted = compress(evidence, differ.tolist()) if evidence else [b""] * len(texts)
        keys = self.pack_keys(lists.rows)
        rows = zip(texts, current.tolist(), digests.tolist(), keys, scores, noted, strict=True)
        return Packed(list(map(self.table.address.__add__, rows)), replaced)

    def _digest(self, lists: Lists, evidence: Sequence[bytes] | None) -> Array:
        entries = self._entry_codes[lists.rows] ^ lists.scores.view(np.uint64)
        for part in range(lists.shares.shape[2]):
            entries = entries * np.uint64(65537) + lists.shares[:, :, part]
        places = scramble(np.arange(1, lists.rows.shape[1] + 1, dtype=np.uint64)) | np.uint64(1)
        digests: Array = ((entries ^ (entries >> np.uint64(31))) @ places).view(np.int64)
        if evidence:
            digests ^= np.fromiter(map(crc32, evidence), np.int64, len(evidence)) << 1
        return digests | 1

    def pack_keys(self, rows: Array) -> list[bytes]:
        """The keys of each line of entries, up to its first NOBODY."""
        lengths = (rows != NOBODY).sum(axis=1).tolist()
        if self._packed_keys is not None:
            return _lines(self._packed_keys[rows], lengths)
        keys = self._entries.keys
        return [
            self.table.entry_kind.pack([keys[row] for row in line[:length]])
            for line, length in zip(rows.tolist(), lengths, strict=True)
        ]

    def put(self, packed: Packed) -> None:
        """Queue rows for writing."""
        self._queue.rows.extend(packed.rows)
        self._queue.replaced.extend(packed.replaced)
        if len(self._queue.rows) >= min(ROWS_PER_WRITE, self.table.page_size):
            self.flush()

    def flush(self) -> None:
        queued, self._queue = self._queue, Packed([], [])
        if queued.rows:
            self.table.write(queued, self._writer)


def _lines(table: Array, lengths: list[int]) -> list[bytes]:
    """The bytes of the first `length` places of each line of `table`."""
    if not lengths:
        return []
    data = table.tobytes()
    line = len(data) // len(lengths)
    place = line // table.shape[1]
    starts = range(0, len(data), line)
    return [data[at : at + place * length] for at, length in zip(starts, lengths, strict=True)]

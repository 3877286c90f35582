"""Numbers for keys and terms: dense ones for the engine, and hashes that are the same anywhere."""

from bisect import bisect_left
from collections.abc import Collection, Hashable, Iterable, Sequence
from functools import cached_property
from hashlib import blake2b
from itertools import islice, repeat
from typing import Any

import numpy as np

from django_jaccard_rec.engine.ranking import NOBODY
from django_jaccard_rec.engine.sets import Array

# So few are searched for, which saves making a dictionary of all keys.
_FEW_KEYS = 100


def scramble(codes: Array) -> Array:
    """Spread uint64 values over all 64 bits, so that sums of them make good hashes."""
    for multiplier in (0x9E3779B97F4A7C15, 0xD6E8FEB86659FD93):
        codes = (codes ^ (codes >> np.uint64(32))) * np.uint64(multiplier)
    scrambled: Array = codes ^ (codes >> np.uint64(29))
    return scrambled


def codes_of(values: Sequence[Hashable]) -> Array:
    """A 64-bit hash of each value, all of one type."""
    # Python's own hash of text differs from process to process; that of UUIDs does not.
    if values and isinstance(values[0], str | tuple):
        digests = [blake2b(ascii(value).encode(), digest_size=8).digest() for value in values]
        return np.frombuffer(b"".join(digests), np.uint64)
    # Integers stand for themselves, since hash(-1) == hash(-2).
    numbers: Iterable[Any] = values if values and isinstance(values[0], int) else map(hash, values)
    hashes = np.fromiter(numbers, np.int64, len(values))
    return scramble(hashes.view(np.uint64) + np.uint64(0x632BE59BD9B4E019))


class Vocabulary(dict[Any, int]):
    """Numbers terms in the order in which they are first seen."""

    _codes: Array = np.empty(0, np.uint64)

    def __missing__(self, term: Hashable) -> int:
        number = self[term] = len(self)
        return number

    def numbers(self, terms: Iterable[Hashable]) -> Array:
        return np.fromiter(map(self.__getitem__, terms), np.int32)

    def codes(self) -> Array:
        fresh = codes_of(list(islice(self, len(self._codes), None)))
        self._codes = np.concatenate([self._codes, fresh])
        return self._codes


class KeyRows:
    """Keys in ascending order. A key's position is its row in the engine."""

    def __init__(self, keys: list[Any]) -> None:
        self.keys = keys
        self.codes = codes_of(keys)

    def __len__(self) -> int:
        return len(self.keys)

    def __getstate__(self) -> dict[str, Any]:
        return {"keys": self.keys, "codes": self.codes}

    @cached_property
    def _all_rows(self) -> dict[Any, int]:
        return dict(zip(self.keys, range(len(self.keys)), strict=True))

    def rows_by_key(self, keys: Collection[Any]) -> dict[Any, int]:
        """Holds at least those of `keys` that have a row. An outer join may put `None` in them."""
        if len(keys) > _FEW_KEYS:
            return self._all_rows
        places = ((key, bisect_left(self.keys, key)) for key in keys if key is not None)
        return {key: at for key, at in places if self.keys[at : at + 1] == [key]}

    def rows(self, keys: Sequence[Any]) -> Array:
        """Each key's row, or NOBODY."""
        # Mostly they are these very keys, or all but the newest.
        if keys is self.keys or keys == self.keys[: len(keys)]:
            return np.arange(len(keys), dtype=np.int32)
        return np.fromiter(map(self.rows_by_key(keys).get, keys, repeat(NOBODY)), np.int32)


def relocate(values: Array, moved: Array, count: int, blank: int) -> Array:
    """`values` by old row, arranged by the new rows in `moved`."""
    arranged = np.full((count, *values.shape[1:]), blank, values.dtype)
    arranged[moved[moved != NOBODY]] = values[moved != NOBODY]
    return arranged

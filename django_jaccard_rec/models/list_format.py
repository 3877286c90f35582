"""The bytes of a stored list.

`entry_keys` holds the keys, best first, packed by their `KeyKind`. `entry_scores` holds one
little-endian float64 per entry and then, if a score has several parts, one uint16 share per
entry and part. An item's parts are its recommender's features, in order; a user's are the votes
of similar users and the likeness to their own favourites.

An item's `evidence` is UTF-8 text with a section for each feature of words. A section holds the
feature's position and then a record for each entry: how many words and phrases it shares with the
owner, and the most telling of them. The record of an entry that shares none is empty.
"""

import struct
import zlib
from collections.abc import Sequence
from functools import cache
from typing import NamedTuple

from django.contrib.auth import get_user_model
from django.db.models import Model

from django_jaccard_rec.db.keys import Key, KeyKind, key_kind

# ASCII's own separators, which no word holds.
SECTION_END, RECORD_START, NAME_START = b"\x1d", b"\x1e", b"\x1f"


class Entries(NamedTuple):
    keys: Sequence[Key]
    scores: Sequence[float]
    shares: bytes
    evidence: bytes = b""

    def parts(self, position: int) -> list[float]:
        """The parts of one entry's score, which add up to it."""
        width = len(self.shares) // (2 * len(self.keys))
        shares = struct.unpack_from(f"<{width}H", self.shares, 2 * width * position) or (1,)
        return [self.scores[position] * share / sum(shares) for share in shares]

    def shared_words(self, position: int) -> dict[int, tuple[int, tuple[str, ...]]]:
        """By feature position: how many terms one entry shares, and the most telling ones."""
        shared = {}
        for section in self.evidence.split(SECTION_END)[:-1]:
            feature, *records = section.split(RECORD_START, position + 2)
            count, *names = records[position].split(NAME_START)
            if count:
                shared[int(feature)] = int(count), tuple(name.decode() for name in names)
        return shared


def decode(kind: KeyKind, entry_keys: bytes, entry_scores: bytes, evidence: bytes = b"") -> Entries:
    keys = kind.unpack(bytes(entry_keys))
    scores = struct.unpack_from(f"<{len(keys)}d", entry_scores)
    return Entries(keys, scores, bytes(entry_scores[8 * len(keys) :]), bytes(evidence))


@cache
def target_id(model: type[Model]) -> int:
    """Stands for a model with its kind of key, so that lists start afresh when that changes."""
    return _number(model._meta.label_lower, key_kind(model).column)


def list_id(model: type[Model], name: str) -> int:
    """Stands for a recommender. Unlike a content type's id, it is the same in every database."""
    return _number(target_id(model), name, target_id(get_user_model()))


def _number(*parts: object) -> int:
    return zlib.crc32(repr(parts).encode()) >> 1

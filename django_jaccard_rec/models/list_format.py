"""The bytes of a stored list.

`entry_keys` holds the keys, best first, packed by their `KeyKind`. `entry_scores` holds one
little-endian float64 per entry and then, if a score has several parts, one uint16 share per
entry and part. An item's parts are its recommender's features, in order; a user's are the votes
of similar users and the likeness to their own favourites.
"""

import struct
from collections.abc import Sequence
from typing import NamedTuple

from django_jaccard_rec.db.keys import Key, KeyKind


class Entries(NamedTuple):
    keys: Sequence[Key]
    scores: Sequence[float]
    shares: bytes

    def parts(self, position: int) -> list[float]:
        """The parts of one entry's score, which add up to it."""
        width = len(self.shares) // (2 * len(self.keys))
        shares = struct.unpack_from(f"<{width}H", self.shares, 2 * width * position) or (1,)
        return [self.scores[position] * share / sum(shares) for share in shares]


def decode(kind: KeyKind, entry_keys: bytes, entry_scores: bytes) -> Entries:
    keys = kind.unpack(bytes(entry_keys))
    scores = struct.unpack_from(f"<{len(keys)}d", entry_scores)
    return Entries(keys, scores, bytes(entry_scores[8 * len(keys) :]))

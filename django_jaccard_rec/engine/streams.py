"""Each item's words in order, which is what phrases, notices and spellings are found in."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from django_jaccard_rec.engine.jit import kernel
from django_jaccard_rec.engine.sets import Array, Sets


class Texts(NamedTuple):
    """A token is twice a word's number, plus 1 if the word directly follows the one before."""

    tokens: Sets  # Each item's, in order, without stop words.
    stems: Array  # By word.
    spellings: Sequence[str]


def tokens_of(words: Sets, stems: Array) -> Sets:
    """Words whose stem is negative are left out, and part their neighbours."""
    tokens = Sets(np.zeros_like(words.starts), np.empty(len(words.members) + 1, np.int32))
    _list_tokens(words, stems, tokens)
    return Sets(tokens.starts, tokens.members[: tokens.starts[-1]].copy())


@kernel
def _list_tokens(words: Sets, stems: Array, out: Sets) -> None:
    count = 0
    for text in range(len(words.starts) - 1):
        follows = 0
        for at in range(np.uint64(words.starts[text]), np.uint64(words.starts[text + 1])):
            out.members[np.uint64(count)] = 2 * words.members[at] + follows
            follows = int(stems[np.uint32(words.members[at])] >= 0)
            count += follows
        out.starts[text + 1] = count


def hash_tokens(tokens: Sets, word_codes: Array) -> Array:
    """By item, a hash of its words and their order."""
    hashes = np.zeros(tokens.row_count, np.uint64)
    _hash_tokens(tokens, word_codes, hashes)
    return hashes


@kernel
def _hash_tokens(tokens: Sets, word_codes: Array, out: Array) -> None:
    for row in range(len(out)):
        hashed = np.uint64(0)
        for token in tokens.members[tokens.starts[row] : tokens.starts[row + 1]]:
            hashed = (hashed ^ (hashed >> np.uint64(29))) * np.uint64(0x9E3779B97F4A7C15)
            hashed += word_codes[np.uint32(token >> 1)] + np.uint64(token & 1)
        out[row] = hashed

"""Cutting texts at white space, so that Python has to look at each distinct chunk only once."""

from collections.abc import Sequence

import numpy as np

from django_jaccard_rec.engine.jit import kernel
from django_jaccard_rec.engine.sets import Array, Sets

_END = 0xFF  # Ends each text. It is never part of UTF-8.
_SPACE = 0x20  # Control characters, which are all below it, count as spaces.
_LINE_FEED = 0x0A
_MOST_SLOTS = 1 << 19


def number_chunks(texts: Sequence[bytes]) -> tuple[Sets, list[bytes]]:
    """Each UTF-8 text's chunks as numbers, in order, and the chunk that each number stands for.

    Number 0 is the empty chunk, which stands for a blank line. A few chunks get several numbers.
    """
    data = np.frombuffer(bytes([_END]).join([*texts, b""]), np.uint8)
    numbered = Sets(np.zeros(len(texts) + 1, np.int64), np.empty(len(data), np.int32))
    slots = np.zeros((min(_MOST_SLOTS, 1 << len(data).bit_length()), 2), np.uint32)
    distinct = np.empty(len(data) + 1, np.uint8)
    size = _number(data, slots, distinct, *numbered)
    chunks = distinct[: size - 1].tobytes().split(b" ")
    return Sets(numbered.starts, numbered.members[: numbered.starts[-1]]), chunks


@kernel
def _number(data: Array, slots: Array, distinct: Array, starts: Array, numbers: Array) -> int:
    """Fill `starts` and `numbers`, and `distinct` with each new chunk and a space after it.

    A slot holds the number and place of the last chunk with its hash. A chunk that was pushed out
    is numbered anew, so no choice of words can make a look-up slow.
    """
    distinct[0] = _SPACE
    size, next_number, text, count, at, line_ends = 1, 1, 0, 0, 0, 0
    while at < len(data):
        if data[at] == _END:
            text += 1
            starts[text] = count
            line_ends = 0
        elif data[at] == _LINE_FEED:
            line_ends += 1
            if line_ends == 2:
                numbers[count] = 0
                count += 1
        elif data[at] > _SPACE:
            length, code, line_ends = 0, 0, 0
            # `data` ends with _END, so this stays inside it.
            while _SPACE < data[at + length] < _END:
                distinct[size + length] = data[at + length]
                code = (code + data[at + length]) * 0x2545F4914F6CDD1D
                length += 1
            distinct[size + length] = _SPACE
            slot = (code >> 40) & (len(slots) - 1)
            place, same = slots[slot, 1], 0
            while same <= length and distinct[place + same] == distinct[size + same]:
                same += 1
            if same <= length:
                slots[slot, 0], slots[slot, 1] = next_number, size
                next_number += 1
                size += length + 1
            numbers[count] = slots[slot, 0]
            count += 1
            at += length - 1
        at += 1
    return size


def expand(texts: Sets, chunks: Sets) -> Sets:
    """`texts` with each member replaced by that row of `chunks`."""
    size = np.bincount(texts.members, minlength=chunks.row_count) @ chunks.lengths()
    expanded = Sets(np.zeros_like(texts.starts), np.empty(size, np.int32))
    _expand(texts, chunks, expanded)
    return expanded


@kernel
def _expand(texts: Sets, chunks: Sets, expanded: Sets) -> None:
    count = 0
    for text in range(len(texts.starts) - 1):
        for at in range(texts.starts[text], texts.starts[text + 1]):
            chunk = texts.members[at]
            for word in range(chunks.starts[chunk], chunks.starts[chunk + 1]):
                expanded.members[count] = chunks.members[word]
                count += 1
        expanded.starts[text + 1] = count

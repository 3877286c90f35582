"""Cutting texts at white space, so that Python has to look at each distinct chunk only once."""

from collections.abc import Sequence

import numpy as np

from django_jaccard_rec.engine.jit import kernel
from django_jaccard_rec.engine.sets import Array, Sets

_END = 0xFF  # Ends each text. It is never part of UTF-8.
_SPACE = 0x20  # Control characters, which are all below it, count as spaces.
_LINE_FEED = 0x0A
_SLOTS = 1 << 20
_PROBES = 8
_MULTIPLIER = np.uint64(0x2545F4914F6CDD1D)


class ChunkTable:
    """Numbers chunks of UTF-8 as they are first seen. Number 0 stands for a blank line."""

    def __init__(self) -> None:
        self._count, self._used = 1, 0
        self._slots = np.zeros((_SLOTS, 2), np.uint32)  # A chunk's number, and its place in _known.
        self._known = np.empty(0, np.uint8)  # For each chunk: its label, its bytes and a space.

    @property
    def size(self) -> int:
        """The bytes that it holds."""
        return self._known.nbytes + self._slots.nbytes

    def number(self, texts: Sequence[bytes], labels: bytes) -> tuple[Sets, list[bytes]]:
        """Each text's chunks as numbers, in order, and the chunks that got new numbers.

        Each text has a label, which is any byte but a space. It is put before each of the text's
        chunks, so that the same bytes in another language are another chunk.
        """
        data = np.frombuffer(bytes([_END]).join([*texts, b""]), np.uint8)
        starts, numbers = np.zeros(len(texts) + 1, np.int64), np.empty(len(data), np.int32)
        used, room = self._used, 2 * len(data)  # At worst, "a " needs three bytes.
        if used + room > len(self._known):
            self._known = np.append(self._known[:used], np.empty(room + used // 4, np.uint8))
        tables = (self._slots, self._known, used, self._count)
        end = _number(data, np.frombuffer(labels, np.uint8), *tables, Sets(starts, numbers))
        fresh = self._known[used:end].tobytes().split(b" ")[:-1]
        self._count, self._used = self._count + len(fresh), end
        return Sets(starts, numbers[: starts[-1]]), fresh


@kernel
def _number(
    data: Array, labels: Array, slots: Array, known: Array, used: int, count: int, out: Sets
) -> int:
    at, filled = 0, 0
    for text in range(len(labels)):
        line_ends = 0
        while data[at] != _END:
            if data[at] <= _SPACE:
                line_ends += data[at] == _LINE_FEED
                at += 1
                continue
            if line_ends > 1:
                out.members[filled] = 0
                filled += 1
            # Copy the chunk to where it will stay if it is new.
            known[used] = labels[text]
            end, code, line_ends = used + 1, np.uint64(labels[text]) * _MULTIPLIER, 0
            while _SPACE < data[at] < _END:
                known[end] = data[at]
                code = (code + np.uint64(data[at])) * _MULTIPLIER
                at, end = at + 1, end + 1
            known[end] = _SPACE
            # Where all the slots tried are taken, the last one's chunk is forgotten, and gets a
            # second number if it comes again. So no choice of words can make a look-up slow.
            slot, is_new = np.int64(0), True
            for probe in range(_PROBES):
                slot = (np.int64(code >> np.uint64(40)) + probe) & (len(slots) - 1)
                if slots[slot, 0] == 0:
                    break
                theirs, ours = np.int64(slots[slot, 1]), used
                while ours <= end and known[theirs] == known[ours]:
                    theirs, ours = theirs + 1, ours + 1
                if ours > end:
                    is_new = False
                    break
            if is_new:
                slots[slot, 0], slots[slot, 1] = count, used
                count, used = count + 1, end + 1
            out.members[filled] = slots[slot, 0]
            filled += 1
        at += 1
        out.starts[text + 1] = filled
    return used


def expand(texts: Sets, chunks: Sets) -> Sets:
    """`texts` with each member replaced by that row of `chunks`."""
    starts = np.zeros_like(texts.starts)
    _expand(texts, chunks, Sets(starts, np.empty(0, np.int32)))  # To find the size.
    expanded = Sets(starts, np.empty(starts[-1], np.int32))
    _expand(texts, chunks, expanded)
    return expanded


@kernel
def _expand(texts: Sets, chunks: Sets, out: Sets) -> None:
    filled = 0
    for text in range(len(texts.starts) - 1):
        for at in range(texts.starts[text], texts.starts[text + 1]):
            first, end = chunks.starts[texts.members[at]], chunks.starts[texts.members[at] + 1]
            if len(out.members):
                for word in range(first, end):
                    out.members[filled + word - first] = chunks.members[word]
            filled += end - first
        out.starts[text + 1] = filled

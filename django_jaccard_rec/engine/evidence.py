"""The most telling words that each entry of a list shares with its owner, as the owner spelt them.

The bytes are those that `models.list_format` describes and reads.
"""

from typing import NamedTuple

import numpy as np

from django_jaccard_rec.engine.best_terms import Chosen
from django_jaccard_rec.engine.jit import kernel, prefetch, step
from django_jaccard_rec.engine.ranking import NOBODY, Lists
from django_jaccard_rec.engine.sets import Array, Sets
from django_jaccard_rec.engine.streams import Texts
from django_jaccard_rec.engine.texts import TextTerms

MOST_NAMES = 4
_LONGEST_WORD = 60  # In bytes. Anything longer is hardly a word that a reader knows.
_SECTION_END, _RECORD_START, _NAME_START, _SPACE, _ZERO = b"\x1d\x1e\x1f 0"
_LONGEST_RECORD = 12 + 2 * MOST_NAMES * (_LONGEST_WORD + 1)
_BUFFER = 2**20


class Witness(NamedTuple):
    """What one feature of words can say of a pair of items."""

    feature: int
    chosen: Chosen
    rareness: Array
    tokens: Sets
    stems: Array
    letters: Array  # Each word's UTF-8, and a NUL.
    letter_starts: Array

    @classmethod
    def of(cls, feature: int, texts: Texts, terms: TextTerms) -> "Witness":
        letters = np.frombuffer("\0".join([*texts.spellings, ""]).encode(errors="replace"), "u1")
        starts = np.append(0, np.flatnonzero(letters == 0) + 1)
        return cls(feature, terms.chosen, terms.rareness, *texts[:2], letters, starts)

    def sections(self, lists: Lists) -> list[bytes]:
        """This feature's section of each list's evidence."""
        longest = np.diff(self.chosen.starts)[lists.owners].max(initial=0) + 1
        scratch = _Scratch(
            np.zeros(len(self.rareness), np.int32),
            np.zeros(longest, np.int64),
            np.zeros(longest),
            np.zeros((MOST_NAMES, 2), np.int64),
        )
        out = np.empty(_BUFFER + 8 + lists.rows.shape[1] * _LONGEST_RECORD, np.uint8)
        ends = np.zeros(len(lists.owners) + 1, np.int64)
        sections: list[bytes] = []
        while (done := len(sections)) < len(lists.owners):
            count = _write(self, lists.owners[done:], lists.rows[done:], scratch, out, ends)
            text, cuts = out[: ends[count]].tobytes(), ends[: count + 1].tolist()
            sections += map(text.__getitem__, map(slice, cuts, cuts[1:]))
        return sections


class _Scratch(NamedTuple):
    own: Array  # By term: 1 + its position among the owner's, or 0.
    places: Array  # By shared term: where the owner first uses it, and how telling it is.
    merits: Array
    names: Array  # The first and last token of each name.


@step
def _list_shared(witness: Witness, owner: int, row: int, scratch: _Scratch) -> int:
    starts, terms, values, places = witness.chosen
    count = 0
    for at in range(np.uint64(starts[row]), np.uint64(starts[row + 1])):
        position = scratch.own[np.uint32(terms[at])]
        if position:
            own, rare = starts[owner] + position - 1, witness.rareness[terms[at]]
            scratch.places[count] = places[own]
            scratch.merits[count] = rare * rare * values[at] * values[own]
            count += 1
    return count


@step
def _stem(witness: Witness, token: int) -> int:
    stem: int = witness.stems[witness.tokens.members[token] >> 1]
    return stem


@step
def _add_name(witness: Witness, first: int, last: int, names: Array, count: int) -> int:
    """Name a word or phrase unless that repeats a word. A phrase takes the place of its words."""
    for token in range(first, last + 1):
        word = witness.tokens.members[token] >> 1
        if witness.letter_starts[word + 1] - witness.letter_starts[word] > _LONGEST_WORD + 1:
            return count
    one, other = _stem(witness, first), _stem(witness, last)
    for at in range(count):
        start, end = _stem(witness, names[at, 0]), _stem(witness, names[at, 1])
        if (start != end or one == other) and (one in (start, end) or other in (start, end)):
            return count
    kept, placed = 0, False
    for at in range(count):
        if _stem(witness, names[at, 0]) not in (one, other):
            names[kept, 0], names[kept, 1] = names[at, 0], names[at, 1]
            kept += 1
        elif not placed:
            names[kept, 0], names[kept, 1], placed = first, last, True
            kept += 1
    if not placed:
        names[kept, 0], names[kept, 1] = first, last
    return kept + (not placed)


@step
def _pick_names(witness: Witness, owner: int, shared: int, scratch: _Scratch) -> int:
    places, merits, count = scratch.places, scratch.merits, 0
    while shared and count < MOST_NAMES:
        best = 0
        for at in range(1, shared):
            if merits[at] > merits[best] or (
                merits[at] == merits[best] and places[at] < places[best]
            ):
                best = at
        first = witness.tokens.starts[owner] + (places[best] >> 1)
        count = _add_name(witness, first, first + (places[best] & 1), scratch.names, count)
        shared -= 1
        places[best], merits[best] = places[shared], merits[shared]
    return count


@step
def _write_number(number: int, out: Array, end: int) -> int:
    unit = 1
    while 10 * unit <= number:
        unit *= 10
    while unit:
        out[end] = _ZERO + number // unit % 10
        end, unit = end + 1, unit // 10
    return end


@step
def _write_name(witness: Witness, first: int, last: int, out: Array, end: int) -> int:
    for token in range(first, last + 1):
        out[end] = _NAME_START if token == first else _SPACE
        end += 1
        word = witness.tokens.members[token] >> 1
        for at in range(witness.letter_starts[word], witness.letter_starts[word + 1] - 1):
            out[end] = witness.letters[at]
            end += 1
    return end


@kernel
def _write(
    witness: Witness, owners: Array, rows: Array, scratch: _Scratch, out: Array, ends: Array
) -> int:
    """Write lists until the buffer is full, and return how many."""
    starts, terms = witness.chosen.starts, witness.chosen.terms
    end = 0
    for line, owner in enumerate(owners):
        if end > _BUFFER:
            return line
        for row in rows[line]:
            prefetch(terms, starts[row])
        for at in range(starts[owner], starts[owner + 1]):
            scratch.own[terms[at]] = 1 + at - starts[owner]
        end = _write_number(witness.feature, out, end)
        for row in rows[line]:
            if row == NOBODY:
                break
            out[end] = _RECORD_START
            end += 1
            shared = _list_shared(witness, owner, row, scratch)
            if shared:
                end = _write_number(shared, out, end)
                for name in range(_pick_names(witness, owner, shared, scratch)):
                    end = _write_name(
                        witness, scratch.names[name, 0], scratch.names[name, 1], out, end
                    )
        out[end] = _SECTION_END
        ends[line + 1] = end = end + 1
        for at in range(starts[owner], starts[owner + 1]):
            scratch.own[terms[at]] = 0
    return len(owners)

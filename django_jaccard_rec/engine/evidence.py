"""The most telling words that each entry of a list shares with its owner, as the owner spelt them.

The bytes are those that `models.list_format` describes and reads.
"""

from typing import NamedTuple

import numpy as np

from django_jaccard_rec.engine.best_terms import Chosen
from django_jaccard_rec.engine.jit import kernel, prefetch, step
from django_jaccard_rec.engine.names import LONGEST_WORD, MOST_NAMES, Names, Spelt, add_name
from django_jaccard_rec.engine.ranking import NOBODY, Lists
from django_jaccard_rec.engine.sets import Array
from django_jaccard_rec.engine.streams import Texts
from django_jaccard_rec.engine.texts import TextTerms

_SECTION_END, _RECORD_START, _NAME_START, _SPACE, _ZERO = b"\x1d\x1e\x1f 0"
_LONGEST_RECORD = 12 + 2 * MOST_NAMES * (LONGEST_WORD + 1)
_BUFFER = 2**20
# Readers make more of a phrase than of a word, and of a text's opening, usually its title.
_PHRASE_BONUS = 1.5
_OPENING_BONUS = 2.0
_OPENING_WORDS = 8


class Witness(NamedTuple):
    """What one feature of words can say of a pair of items."""

    feature: int
    chosen: Chosen
    rareness: Array
    token_starts: Array
    spelt: Spelt

    @classmethod
    def of(cls, feature: int, texts: Texts, terms: TextTerms) -> Witness:
        return cls(feature, terms.chosen, terms.rareness, texts.tokens.starts, Spelt.of(texts))

    def sections(self, lists: Lists) -> list[bytes]:
        """This feature's section of each list's evidence."""
        longest = np.diff(self.chosen.starts)[lists.owners].max(initial=0) + 1
        scratch = _Scratch(
            np.zeros(len(self.rareness), np.int32),
            np.zeros(longest, np.int64),
            np.zeros(longest),
            Names.blank(),
        )
        out = np.empty(_BUFFER + 8 + lists.rows.shape[1] * _LONGEST_RECORD, np.uint8)
        ends = np.zeros(len(lists.owners) + 1, np.int64)
        sections: list[bytes] = []
        while (done := len(sections)) < len(lists.owners):
            count = _write(self, lists.owners[done:], lists.rows[done:], scratch, out, ends)
            text, cuts = out[: ends[count]].tobytes(), ends[: count + 1].tolist()
            sections += map(text.__getitem__, map(slice, cuts, cuts[1:], strict=False))
        return sections


class _Scratch(NamedTuple):
    own: Array  # By term: 1 + its position among the owner's, or 0.
    places: Array  # By shared term: where the owner first uses it, and how telling it is.
    merits: Array
    names: Names


@step
def _list_shared(witness: Witness, owner: int, row: int, scratch: _Scratch) -> int:
    starts, terms, values, places = witness.chosen
    count = 0
    for at in range(np.uint64(starts[row]), np.uint64(starts[row + 1])):
        position = scratch.own[np.uint32(terms[at])]
        if position:
            own, rare = starts[owner] + position - 1, witness.rareness[terms[at]]
            scratch.places[count] = places[own]
            bonus = _PHRASE_BONUS if places[own] & 1 else 1.0
            bonus *= _OPENING_BONUS if places[own] < 2 * _OPENING_WORDS else 1.0
            scratch.merits[count] = bonus * rare * rare * values[at] * values[own]
            count += 1
    return count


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
        start = witness.token_starts[owner]
        count = add_name(witness.spelt, 2 * start + places[best], start, scratch.names, count)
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
def _write_name(spelt: Spelt, name: int, out: Array, end: int) -> int:
    for token in range(name >> 1, ((name + 1) >> 1) + 1):
        out[end] = _NAME_START if token == name >> 1 else _SPACE
        end += 1
        word = spelt.tokens[token] >> 1
        for at in range(spelt.starts[word], spelt.starts[word + 1] - 1):
            out[end] = spelt.letters[at]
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
                for at in range(_pick_names(witness, owner, shared, scratch)):
                    end = _write_name(witness.spelt, scratch.names.picked[at], out, end)
        out[end] = _SECTION_END
        ends[line + 1] = end = end + 1
        for at in range(starts[owner], starts[owner + 1]):
            scratch.own[terms[at]] = 0
    return len(owners)

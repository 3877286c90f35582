"""Picking a few shared words and phrases to name, none of which repeats another."""

from typing import NamedTuple

import numpy as np

from django_jaccard_rec.engine.jit import step
from django_jaccard_rec.engine.sets import Array
from django_jaccard_rec.engine.streams import Texts

MOST_NAMES = 4
LONGEST_WORD = 128  # In bytes.
_MOST_PARTS = 5
_JOINERS = np.isin(np.arange(256), list(b"-_."))
_LOWER_CASE = np.frombuffer(bytes(range(256)).lower(), np.uint8)


class Spelt(NamedTuple):
    """Tokens, and by word what is needed to write them."""

    tokens: Array
    stems: Array
    starts: Array  # In `letters`, which holds each word's UTF-8 and a NUL.
    letters: Array
    is_compound: Array  # Such as "back-end", whose parts are words too.

    @classmethod
    def of(cls, texts: Texts) -> Spelt:
        joined = "\0".join([*texts.spellings, ""]).encode(errors="replace")
        letters = np.frombuffer(joined, np.uint8)
        starts = np.append(0, np.flatnonzero(letters == 0) + 1)
        is_compound = np.logical_or.reduceat(_JOINERS[letters], starts[:-1])
        return cls(texts.tokens.members, texts.stems, starts, letters, is_compound)


class Names(NamedTuple):
    """A thread's working memory. A name is twice its first token, plus 1 for a phrase."""

    picked: Array
    bare: Array  # Room for the letters of two names.

    @classmethod
    def blank(cls) -> Names:
        return cls(np.zeros(MOST_NAMES, np.int64), np.zeros((2, 2 * LONGEST_WORD), np.uint8))


@step
def words_of(spelt: Spelt, name: int) -> tuple[int, int]:
    """The first and the last, which are the same unless it is a phrase."""
    return spelt.tokens[name >> 1] >> 1, spelt.tokens[(name + 1) >> 1] >> 1


@step
def _strip(spelt: Spelt, name: int, out: Array) -> int:
    """Write a name's letters without case or joiners, and return their number."""
    length = 0
    for token in range(name >> 1, ((name + 1) >> 1) + 1):
        word = spelt.tokens[token] >> 1
        for letter in spelt.letters[spelt.starts[word] : spelt.starts[word + 1] - 1]:
            out[length] = _LOWER_CASE[letter]
            length += not _JOINERS[letter]
    return length


@step
def _is_within(part: Array, whole: Array) -> bool:
    for start in range(len(whole) - len(part) + 1):
        same = 0
        while same < len(part) and part[same] == whole[start + same]:
            same += 1
        if same == len(part):
            return True
    return False


@step
def _compare(spelt: Spelt, new: int, old: int, bare: Array) -> int:
    """1 if `new` says all that `old` does and better, -1 if it repeats some of it, or else 0."""
    (a, b), (c, d) = words_of(spelt, new), words_of(spelt, old)
    stems, is_compound = spelt.stems, spelt.is_compound
    if stems[a] in (stems[c], stems[d]) or stems[b] in (stems[c], stems[d]):
        return 1 if (new & 1) > (old & 1) else -1
    if is_compound[a] or is_compound[b] or is_compound[c] or is_compound[d]:
        one, other = bare[0, : _strip(spelt, new, bare[0])], bare[1, : _strip(spelt, old, bare[1])]
        if _is_within(other, one):
            return 1 if len(one) > len(other) or old & 1 else -1
        if _is_within(one, other):
            return -1
    return 0


@step
def _as_typed(spelt: Spelt, name: int, earliest: int, bare: Array) -> int:
    """A phrase that is made of a compound's parts was typed as that compound, just before."""
    for token in range((name >> 1) - 1, max((name >> 1) - _MOST_PARTS, earliest) - 1, -1):
        if spelt.is_compound[spelt.tokens[token] >> 1] and _fits(spelt, 2 * token):
            whole = bare[1, : _strip(spelt, 2 * token, bare[1])]
            if _is_within(bare[0, : _strip(spelt, name, bare[0])], whole):
                return 2 * token
    return name


@step
def _fits(spelt: Spelt, name: int) -> bool:
    first, last = words_of(spelt, name)
    starts = spelt.starts
    return bool(
        max(starts[first + 1] - starts[first], starts[last + 1] - starts[last]) <= LONGEST_WORD
    )


@step
def add_name(spelt: Spelt, name: int, earliest: int, names: Names, count: int) -> int:
    """Pick a name unless it repeats one, in place of any that it holds. Returns their number.

    `earliest` is the first token of the text.
    """
    if not _fits(spelt, name):
        return count
    if name & 1:
        name = _as_typed(spelt, name, earliest, names.bare)
    replaced = 0  # A bit for each name.
    for at in range(count):
        verdict = _compare(spelt, name, names.picked[at], names.bare)
        if verdict < 0:
            return count
        replaced |= verdict << at
    if not replaced:
        names.picked[count] = name
        return count + 1
    kept = 0
    for at in range(count):
        if not replaced >> at & 1:
            names.picked[kept] = names.picked[at]
            kept += 1
        elif not replaced & ((1 << at) - 1):
            names.picked[kept] = name
            kept += 1
    return kept

"""Which stems and phrases some texts have, and how many of the texts have each."""

from typing import NamedTuple

import numpy as np

from django_jaccard_rec.engine.jit import kernel
from django_jaccard_rec.engine.notices import NO_NOTICES, drop_known_notices, drop_notices
from django_jaccard_rec.engine.population import Population, number_pairs
from django_jaccard_rec.engine.sets import Array, Sets
from django_jaccard_rec.engine.streams import Texts
from django_jaccard_rec.scoring import Scoring

_MULTIPLIER = np.uint64(0x9E3779B97F4A7C15)


class Census(NamedTuple):
    """An entry is a stem or a phrase within one partition. The stems come first."""

    stems: Sets  # By token, or -1.
    phrases: Array  # By token, the one that begins there, or -1. Only long texts have any.
    stem_count: int
    holders: Array  # By entry. 0 for a stem that none of these texts has.
    examples: Array  # By entry: a text that has it.
    notices: Array
    is_long: bool

    def codes(self, texts: Texts, population: Population) -> Array:
        """By entry, a hash that is the same in a census of other texts."""
        codes = np.zeros(len(self.holders), np.uint64)
        _hash_entries(self, texts.tokens.members, texts.stems, population.partitions, codes)
        return codes


def are_long(texts: Texts, scoring: Scoring) -> bool:
    filled = texts.tokens.filled or 1
    return bool(scoring.long_text and len(texts.tokens.members) / filled > scoring.long_text)


def take_census(
    texts: Texts, population: Population, scoring: Scoring, notices: Array | None = None
) -> Census:
    """Given `notices`, the texts are a few of the long ones among which those were found."""
    starts, tokens = texts.tokens
    is_long = notices is not None or are_long(texts, scoring)
    stems = Sets(starts, np.empty_like(tokens))
    _look_up(tokens, texts.stems, stems.members)
    if notices is not None:
        drop_known_notices(stems, population, notices)
    else:
        share = scoring.notice_share
        notices = drop_notices(stems, population, share) if share else NO_NOTICES
    stems = population.scoped(stems)
    phrases = stems.members[:0]
    if is_long:
        seconds = np.full_like(tokens, -1)
        _list_seconds(tokens, stems.members, seconds)
        phrases = number_pairs(stems.members, seconds)
        del seconds
    tallies = [population.holders(each) for each in [stems, Sets(starts, phrases)][: 1 + is_long]]
    holders, examples = map(np.concatenate, zip(*tallies, strict=True))
    return Census(stems, phrases, len(tallies[0][0]), holders, examples, notices, is_long)


@kernel
def _look_up(tokens: Array, stems: Array, out: Array) -> None:
    for at in range(len(tokens)):
        out[at] = stems[np.uint32(tokens[at] >> 1)]


@kernel
def _list_seconds(tokens: Array, stems: Array, out: Array) -> None:
    for at in range(1, len(tokens)):
        out[at - 1] = stems[at] if (tokens[at] & 1) & (stems[at] != stems[at - 1]) else -1


@kernel
def _hash_entries(
    census: Census, tokens: Array, stem_of: Array, partitions: Array, out: Array
) -> None:
    starts, stems = census.stems
    for row in range(len(partitions)):
        seed = np.uint64(partitions[row] + 1) * _MULTIPLIER
        for at in range(starts[row], starts[row + 1]):
            if stems[at] >= 0:
                code = (seed + np.uint64(stem_of[np.uint32(tokens[at] >> 1)])) * _MULTIPLIER
                out[np.uint32(stems[at])] = code
                if census.phrases[at] >= 0:
                    second = np.uint64(stem_of[np.uint32(tokens[at + 1] >> 1)])
                    out[census.stem_count + census.phrases[at]] = (code + second) * _MULTIPLIER

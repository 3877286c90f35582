"""Passages that many texts repeat, such as a disclaimer or a footer. They say nothing of topic."""

from typing import NamedTuple

import numpy as np

from django_jaccard_rec.engine.jit import kernel, step
from django_jaccard_rec.engine.population import Population
from django_jaccard_rec.engine.sets import Array, Sets

PASSAGE = 6  # Stems in a row.
FEWEST_HOLDERS = 5
_MULTIPLIER = np.uint64(0x9E3779B97F4A7C15)
_LEAVING = np.uint64(pow(int(_MULTIPLIER), PASSAGE + 1, 2**64))
_MOST_BUCKET_BITS = 24
NO_NOTICES = np.empty(0, np.uint64)


class _Sieve(NamedTuple):
    """A passage is a suspect if the bucket of its hash has at least `fewest`."""

    partitions: Array  # By text.
    shift: np.uint64
    buckets: Array
    fewest: Array  # By text.


def drop_notices(stems: Sets, population: Population, share: float) -> Array:
    """Put -1 in place of each passage that `share` of a partition's items have.

    A text that would be left with nothing stays as it is. Returns the passages' hashes.
    """
    if stems.lengths().max(initial=0) < PASSAGE:
        return NO_NOTICES
    # A rough count by bucket rules out nearly every passage, without a table of them all.
    fewest = np.maximum(share * population.sizes[population.partitions], FEWEST_HOLDERS)
    bits = min(int(16 * len(stems.members) / fewest.min()).bit_length(), _MOST_BUCKET_BITS)
    sieve = _Sieve(population.partitions, np.uint64(64 - bits), np.zeros(2**bits, np.int32), fewest)
    _count_by_bucket(stems, sieve)
    most = sieve.buckets[sieve.buckets >= fewest.min()].sum(dtype=np.int64)
    if not most:
        return NO_NOTICES
    starts, places, hashes = _suspects(stems, sieve, most)
    hashes, numbers = np.unique(hashes, return_inverse=True)
    holders, examples = population.holders(Sets(starts, numbers.astype(np.int32)))
    is_notice = holders >= fewest[examples]
    _erase(stems, starts, places, is_notice[numbers])
    notices: Array = hashes[is_notice]
    return notices


def drop_known_notices(stems: Sets, population: Population, notices: Array) -> None:
    """The same, for the passages that were found among other texts."""
    if len(notices):
        no_limit = np.zeros(stems.row_count)
        sieve = _Sieve(population.partitions, np.uint64(63), np.zeros(2, np.int32), no_limit)
        starts, places, hashes = _suspects(stems, sieve, len(stems.members))
        _erase(stems, starts, places, np.isin(hashes, notices))


def _suspects(stems: Sets, sieve: _Sieve, most: int) -> tuple[Array, Array, Array]:
    """By text, where its suspects start. By suspect, its first stem and its hash."""
    starts = np.zeros(stems.row_count + 1, np.int64)
    places, hashes = np.empty(most, np.int64), np.empty(most, np.uint64)
    _list_suspects(stems, sieve, starts, places, hashes)
    return starts, places[: starts[-1]], hashes[: starts[-1]]


@step
def _roll(stems: Array, start: int, at: int, hashed: np.uint64) -> np.uint64:
    """The hash of the passage that ends at `at`, from that of the one before."""
    hashed = (hashed + np.uint64(stems[at] + 1)) * _MULTIPLIER
    if at - start >= PASSAGE:
        hashed -= np.uint64(stems[at - PASSAGE] + 1) * _LEAVING
    return hashed


@step
def _seed(sieve: _Sieve, row: int) -> np.uint64:
    """Added to a hash, so that a passage is another one in each partition."""
    return np.uint64(sieve.partitions[row]) * _LEAVING


@kernel
def _count_by_bucket(stems: Sets, sieve: _Sieve) -> None:
    for row in range(len(stems.starts) - 1):
        start, hashed, seed = stems.starts[row], np.uint64(0), _seed(sieve, row)
        for at in range(start, stems.starts[row + 1]):
            hashed = _roll(stems.members, start, at, hashed)
            sieve.buckets[(hashed + seed) >> sieve.shift] += at - start >= PASSAGE - 1


@kernel
def _list_suspects(stems: Sets, sieve: _Sieve, starts: Array, places: Array, hashes: Array) -> None:
    count = 0
    for row in range(len(stems.starts) - 1):
        start, hashed, seed = stems.starts[row], np.uint64(0), _seed(sieve, row)
        for at in range(start, stems.starts[row + 1]):
            hashed = _roll(stems.members, start, at, hashed)
            is_frequent = sieve.buckets[(hashed + seed) >> sieve.shift] >= sieve.fewest[row]
            if is_frequent and at - start >= PASSAGE - 1:
                places[count], hashes[count] = at + 1 - PASSAGE, hashed + seed
                count += 1
        starts[row + 1] = count


@kernel
def _erase(stems: Sets, starts: Array, places: Array, is_notice: Array) -> None:
    for row in range(len(starts) - 1):
        covered = end = 0
        for at in range(starts[row], starts[row + 1]):
            if is_notice[at]:
                covered += places[at] + PASSAGE - max(places[at], end)
                end = places[at] + PASSAGE
        if covered < stems.starts[row + 1] - stems.starts[row]:
            for at in range(starts[row], starts[row + 1]):
                for place in range(places[at], places[at] + PASSAGE * is_notice[at]):
                    stems.members[place] = -1

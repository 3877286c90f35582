"""Passages that many texts repeat, such as a disclaimer or a footer. They say nothing of topic."""

import numpy as np

from django_jaccard_rec.engine.jit import kernel, step
from django_jaccard_rec.engine.population import Population
from django_jaccard_rec.engine.sets import Array, Sets

PASSAGE = 6  # Stems in a row.
FEWEST_HOLDERS = 5
_MULTIPLIER = np.uint64(0x9E3779B97F4A7C15)
_LEAVING = np.uint64(pow(int(_MULTIPLIER), PASSAGE + 1, 2**64))
_MOST_BUCKET_BITS = 24


def drop_notices(stems: Sets, population: Population, share: float) -> None:
    """Put -1 in place of each passage that `share` of a partition's items have.

    A text that would be left with nothing stays as it is.
    """
    if stems.lengths().max(initial=0) < PASSAGE:
        return
    # A rough count by bucket rules out nearly every passage, without a table of them all.
    fewest = np.maximum(share * population.sizes[population.partitions], FEWEST_HOLDERS)
    bits = min(int(16 * len(stems.members) / fewest.min()).bit_length(), _MOST_BUCKET_BITS)
    buckets, shift = np.zeros(2**bits, np.int32), np.uint64(64 - bits)
    _count_by_bucket(stems, shift, buckets)
    most = buckets[buckets >= fewest.min()].sum(dtype=np.int64)
    if not most:
        return
    starts = np.zeros(stems.row_count + 1, np.int64)
    places, hashes = np.empty(most, np.int64), np.empty(most, np.uint64)
    _list_suspects(stems, shift, buckets, fewest, starts, places, hashes)
    passages = Sets(
        starts, np.unique(hashes[: starts[-1]], return_inverse=True)[1].astype(np.int32)
    )
    holders, out_of = population.holders(passages)
    is_notice = (holders >= np.maximum(share * out_of, FEWEST_HOLDERS))[passages.members]
    _erase(stems, passages.keep(is_notice).starts, places[: starts[-1]][is_notice])


@step
def _roll(stems: Array, start: int, at: int, hashed: np.uint64) -> np.uint64:
    """The hash of the passage that ends at `at`, from that of the one before."""
    hashed = (hashed + np.uint64(stems[at] + 1)) * _MULTIPLIER
    if at - start >= PASSAGE:
        hashed -= np.uint64(stems[at - PASSAGE] + 1) * _LEAVING
    return hashed


@kernel
def _count_by_bucket(stems: Sets, shift: np.uint64, buckets: Array) -> None:
    for row in range(len(stems.starts) - 1):
        start, hashed = stems.starts[row], np.uint64(0)
        for at in range(start, stems.starts[row + 1]):
            hashed = _roll(stems.members, start, at, hashed)
            buckets[hashed >> shift] += at - start >= PASSAGE - 1


@kernel
def _list_suspects(
    stems: Sets,
    shift: np.uint64,
    buckets: Array,
    fewest: Array,
    starts: Array,
    places: Array,
    hashes: Array,
) -> None:
    count = 0
    for row in range(len(stems.starts) - 1):
        start, hashed = stems.starts[row], np.uint64(0)
        for at in range(start, stems.starts[row + 1]):
            hashed = _roll(stems.members, start, at, hashed)
            if buckets[hashed >> shift] >= fewest[row] and at - start >= PASSAGE - 1:
                places[count], hashes[count] = at + 1 - PASSAGE, hashed
                count += 1
        starts[row + 1] = count


@kernel
def _erase(stems: Sets, starts: Array, places: Array) -> None:
    for row in range(len(starts) - 1):
        covered = end = 0
        for place in places[starts[row] : starts[row + 1]]:
            covered += place + PASSAGE - max(place, end)
            end = place + PASSAGE
        if covered < stems.starts[row + 1] - stems.starts[row]:
            for place in places[starts[row] : starts[row + 1]]:
                for at in range(place, place + PASSAGE):
                    stems.members[at] = -1

"""Under the default caps, the work for one item does not grow with the number of items."""

import numpy as np
import pytest

from django_jaccard_rec.engine.index import postings_read
from django_jaccard_rec.engine.items import ItemSpace
from django_jaccard_rec.engine.ranking import Lists
from django_jaccard_rec.engine.search import Search
from django_jaccard_rec.engine.sets import Sets
from django_jaccard_rec.engine.streams import Texts
from django_jaccard_rec.engine.weighing import FeatureTerms
from django_jaccard_rec.scoring import Scoring

DEFAULTS = Scoring()
SLOTS = DEFAULTS.max_common_terms * (DEFAULTS.max_common_terms + 1) // 2


def sets_of(table):
    rows, width = table.shape
    return Sets.from_pairs(np.arange(rows).repeat(width), table.ravel(), rows)


def most_work(terms, count, **options):
    """The most rows that any of 50 searches looks at, and the most terms that one has."""
    features = [FeatureTerms(1, each) for each in terms]
    space = ItemSpace(features, np.zeros(count, np.int32), DEFAULTS, **options)
    search, index = Search(space.scorer, count), space.scorer.inverted
    scratch, work = search.new_scratch(), []
    read = postings_read(index, search.pairs.first_paired if search.pairs else len(index.weights))
    for owner in range(0, count, count // 50):
        search.fill(Lists.empty(np.array([owner]), 20), scratch)
        work.append(read[owner])
        if search.pairs:
            work[-1] += scratch[1].scanned[0]
            scratch[1].scanned[0] = 0
    return max(work), index.sets.lengths().max()


SHAPES = {
    "32 features of 4 values": lambda rng, n: [
        sets_of(rng.integers(0, 4, (n, 1))) for _ in range(32)
    ],
    "128 equally common terms": lambda rng, n: [
        sets_of(np.column_stack([rng.permutation(n) % 4 + 4 * column for column in range(32)]))
    ],
}


@pytest.mark.parametrize("name", SHAPES)
def test_four_times_the_items_is_no_more_work_for_each(name):
    small, large = (
        most_work(SHAPES[name](np.random.default_rng(0), count), count)[0]
        for count in (25_000, 100_000)
    )
    assert large <= SLOTS * DEFAULTS.common_above
    assert large < 1.5 * small


@pytest.mark.parametrize("seed", range(12))
def test_no_shape_passes_the_bound(seed):
    rng, count = np.random.default_rng(seed), 40_000
    features = []
    for _ in range(rng.choice([1, 3, 10])):
        odds = np.arange(1.0, rng.choice([2, 5, 20, 100]) + 1) ** -rng.choice([0, 0.5, 1.0])
        table = rng.choice(len(odds), (count, rng.choice([1, 3, 8])), p=odds / odds.sum())
        features.append(sets_of(table))
    # Groups keep lists from filling, and dates keep the best from being found early.
    options = [{}, {"groups": rng.integers(0, 3, count)}, {"dates": rng.random(count) * 4000}]
    work, terms = most_work(features, count, **options[seed % 3])
    assert work <= (terms * (terms + 1) // 2 if terms <= 12 else SLOTS + terms) * 1000


def test_long_texts_give_up_their_least_telling_terms():
    rng, count, length, width = np.random.default_rng(0), 5000, 300, 2000
    words = Sets(
        np.arange(count + 1) * length, 2 * rng.integers(0, width, count * length, np.int32)
    )
    stems = np.arange(width, dtype=np.int32)
    texts = Texts(words, stems, [])
    # Each word is in 700 texts, so all of a text's would lead to 190,000.
    assert 1000 < most_work([texts], count)[0] <= 20 * DEFAULTS.common_above

import numpy as np
import pytest

from django_jaccard_rec.engine.index import build_index
from django_jaccard_rec.engine.prefetch import MANY_ROWS
from django_jaccard_rec.engine.ranking import Lists
from django_jaccard_rec.engine.search import Search, lists_entered
from django_jaccard_rec.engine.sets import Sets
from django_jaccard_rec.engine.threads import in_batches
from tests import reference


def skewed(rng, rows, terms, longest):
    lengths = rng.integers(0, longest + 1, rows)
    odds = 1 / np.arange(1, terms + 1)
    members = rng.choice(terms, lengths.sum(), p=odds / odds.sum())
    return Sets.from_pairs(np.arange(rows).repeat(lengths), members, rows)


def search(index, length, first_common=None, threads=1, every=1):
    owners = np.arange(0, index.sets.row_count, every)
    searcher = Search(index, owners, first_common)

    def work(batch, scratch):
        return searcher.fill(Lists.empty(batch, length), scratch)

    return {
        owner: [(row, score) for row, score in zip(rows, scores, strict=True) if row >= 0]
        for lists in in_batches(work, searcher.new_scratch, owners, threads)
        for owner, rows, scores in zip(*(each.tolist() for each in lists[:3]), strict=True)
    }


@pytest.mark.parametrize("seed", range(40))
def test_every_strategy_equals_brute_force(seed):
    rng = np.random.default_rng(seed)
    # More than 64 terms makes signatures collide; few make ties.
    terms, length = int(rng.choice([3, 12, 200])), int(rng.choice([1, 3, 20, 200]))
    sets = skewed(rng, int(rng.integers(1, 90)), terms, int(rng.choice([2, 6, 40])))
    weights = [np.ones(terms), rng.integers(1, 4, terms), rng.random(terms) ** 6 * 50][seed % 3]
    shrink = float(rng.choice([0, 2.5]))
    findable = rng.random(sets.row_count) < (0.7 if seed % 4 == 0 else 1)
    index, _ = build_index((sets, weights), findable=findable)
    index.shrink[:] = shrink

    plain = [set(sets.of(row).tolist()) for row in range(sets.row_count)]
    grid = [reference.on_grid(weight) for weight in weights.tolist()]
    expected = {
        row: reference.best(
            {
                other: reference.jaccard(own, plain[other], grid, shrink)
                for other in np.flatnonzero(findable).tolist()
                if other != row
            },
            length,
        )
        for row, own in enumerate(plain)
    }
    for first_common in (0, terms // 2, terms - 1, terms):
        for threads in (1, 3):
            assert search(index, length, first_common, threads) == expected


def test_popular_terms_are_searched_by_pairs_with_the_same_answer():
    index, _ = build_index((skewed(np.random.default_rng(0), 6000, 300, 6), np.ones(300)))
    assert Search(index, np.arange(6000)).pairs is not None
    assert Search(index, np.arange(5)).pairs is None
    assert search(index, 10) == search(index, 10, first_common=300)


def test_identical_sets_tie_by_row():
    # Each term also has a row to itself, or they would be merged.
    rows = np.append(np.arange(5000).repeat(3), [5000, 5001, 5002])
    index, _ = build_index((Sets.from_pairs(rows, np.tile([0, 1, 2], 5001), 5003), np.ones(3)))
    lists = search(index, 2)
    assert (lists[0], lists[4999]) == ([(1, 1.0), (2, 1.0)], [(0, 1.0), (1, 1.0)])


def test_a_newcomer_enters_lists_whose_lowest_score_it_reaches():
    sets = Sets.from_pairs(np.array([0, 0, 1, 2, 3]), np.array([0, 1, 0, 1, 2]), 4)
    index, _ = build_index((sets, np.ones(3)))
    entered = lists_entered(index, np.array([0]), np.array([0, 0.5, 0.6, 0]))
    assert entered.tolist() == [False, True, False, False]


def test_terms_that_the_same_rows_have_are_merged_within_each_part():
    rng, rows = np.random.default_rng(0), 240
    # Terms 0 to 29 are on the even rows, and as many again on the odd ones.
    boilerplate = [{*range(row % 2 * 30, row % 2 * 30 + 30)} for row in range(rows)]
    own = [each | {int(rng.integers(60, 90))} for each in boilerplate]
    parts = [
        (Sets.from_pairs(*np.array([(r, t) for r, s in enumerate(sets) for t in s]).T, rows), w)
        for sets, w in [(own, rng.random(90)), (boilerplate, rng.random(60))]
    ]
    index, part_of = build_index(*parts)
    assert np.bincount(part_of).tolist() == [32, 2]

    plain = [a | {90 + term for term in b} for a, b in zip(own, boilerplate, strict=True)]
    grid = [reference.on_grid(weight) for _, weights in parts for weight in weights.tolist()]
    expected = {
        a: reference.best(
            {b: reference.jaccard(plain[a], plain[b], grid) for b in range(rows) if b != a}, 20
        )
        for a in range(0, rows, 7)
    }
    for first_common in (0, 30, 34):
        assert expected.items() <= search(index, 20, first_common).items()


@pytest.mark.parametrize("size", [10, 20, 40])
def test_rows_that_their_signatures_overrate_do_not_crowd_out_better_ones(size):
    # Long sets fill their signatures, and sets of one size tie.
    rng = np.random.default_rng(size)
    terms = np.concatenate([rng.choice(300, size, replace=False) for _ in range(600)])
    index, _ = build_index((Sets.from_pairs(np.arange(600).repeat(size), terms, 600), np.ones(300)))
    for length in (1, 5):
        assert search(index, length, first_common=60) == search(index, length, first_common=300)


def test_an_index_too_large_for_the_processors_cache_gives_the_same_answer():
    sets = skewed(np.random.default_rng(0), MANY_ROWS + 1, 5000, 6)
    index, _ = build_index((sets, np.ones(5000)))
    assert search(index, 10, 4800, every=2000) == search(index, 10, 5000, every=2000)

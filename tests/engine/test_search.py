import random
from dataclasses import replace

import numpy as np
import pytest

from django_jaccard_rec.engine.items import ItemSpace
from django_jaccard_rec.engine.jit import MANY_ROWS
from django_jaccard_rec.engine.ranking import Lists
from django_jaccard_rec.engine.search import Search
from django_jaccard_rec.engine.sets import Sets
from django_jaccard_rec.engine.weighing import FeatureTerms
from django_jaccard_rec.scoring import TEXTBOOK, Scoring
from tests import reference
from tests.engine.helpers import search, space_of


def skewed_space(rows, terms, longest):
    rng = np.random.default_rng(0)
    lengths, odds = rng.integers(0, longest + 1, rows), 1 / np.arange(1, terms + 1)
    members = rng.choice(terms, lengths.sum(), p=odds / odds.sum())
    sets = Sets.from_pairs(np.arange(rows).repeat(lengths), members, rows)
    return ItemSpace([FeatureTerms(1, sets)], np.zeros(rows, np.int32), TEXTBOOK)


def random_feature(rng, count):
    # More than 64 terms makes signatures collide; few make ties.
    names = [f"t{n}" for n in range(rng.choice([3, 12, 200]))]
    odds, longest = [1 / (n + 1) for n in range(len(names))], rng.choice([2, 6, 40])
    rows = [rng.choices(names, odds, k=rng.randint(0, longest)) for _ in range(count)]
    if rng.random() < 0.5:
        return [{*row, *(["twin"] if "t0" in row else [])} for row in rows]
    notice = rng.choices([*names, None], k=rng.choice([0, 12]))
    return [
        notice * rng.randint(0, 1) + [None if rng.random() < 0.2 else word for word in row]
        for row in rows
    ]


def random_scoring(rng):
    if rng.random() < 0.2:
        return replace(TEXTBOOK, nearest_ties=rng.random() < 0.5)
    choices = {
        "rarity": [0, 1.5],
        "shrink": [0, 5],
        "count_unshared": [False, True],
        "long_text": [2, 20],
        "word_budget": [3, 24],
        "max_words": [4, 256],
        "common_above": [2, 5, 12, 1000],
        "max_common_terms": [1, 3, 12],
        "min_score": [0, 0.05],
        "date_boost": [0, 1.5],
        "nearest_ties": [True, True, False],
    }
    return Scoring(**{name: rng.choice(values) for name, values in choices.items()})


@pytest.mark.parametrize("seed", range(120))
def test_every_strategy_equals_brute_force(seed):
    rng = random.Random(seed)
    count, length, scoring = rng.randint(1, 50), rng.choice([1, 3, 20, 200]), random_scoring(rng)
    features = [
        (rng.choice([0.3, 1]), random_feature(rng, count)) for _ in range(rng.randint(1, 3))
    ]

    def column(choices, odds):
        return rng.choices(choices, k=count) if rng.random() < odds else None

    partitions = column([0, 0, 2], 0.3) or [0] * count
    findable, groups = column([True, True, False], 0.25), column([-1, -1, 1, 2, 3, 4], 0.4)
    dates = column([None, 1, 2, 30.5, 400], 0.4)
    space = space_of(
        features,
        scoring,
        partitions,
        findable=findable and np.array(findable),
        groups=groups and np.array(groups),
        dates=dates and np.array(dates, float),
    )
    expected = reference.related(
        [(weight, dict(enumerate(rows))) for weight, rows in features],
        dict(enumerate(partitions)),
        scoring,
        length,
        groups and {row: group for row, group in enumerate(groups) if group > 0},
        dates and dict(enumerate(dates)),
        findable and set(np.flatnonzero(findable).tolist()),
    )
    terms = len(space.scorer.inverted.weights)
    for first_paired in (0, terms // 2, max(terms - 1, 0), terms):
        assert search(space, length, first_paired, threads=1 + 2 * (seed % 2)) == expected

    for lists in space.related(np.arange(count), length, 1, lambda lists: lists):
        again = lists._replace(scores=np.ones_like(lists.scores))
        space.score_pairs(again)
        assert (again.scores == lists.scores).all()
        if space.parts:
            assert (abs(lists.shares.sum(axis=2)[lists.rows >= 0] - 65536.0) <= 3).all()

    if not findable:
        lowest = np.array(
            [each[-1][1] * (len(each) == length) if each else 0 for each in expected.values()]
        )
        entered = space.lists_entered(np.arange(count) == 0, lowest)
        assert all(entered[owner] for owner, entries in expected.items() if 0 in dict(entries))


def test_popular_terms_are_searched_by_pairs_with_the_same_answer():
    space = skewed_space(6000, 300, 6)
    assert Search(space.scorer, 6000).pairs is not None
    assert Search(space.scorer, 5).pairs is None
    assert search(space, 10) == search(space, 10, first_paired=300)


def test_identical_sets_tie_by_row_or_by_nearness():
    # Each term also has a row to itself, or they would be merged.
    features = [(1, [{"a", "b", "c"}] * 5000 + [{"a"}, {"b"}, {"c"}])]
    lists = search(space_of(features, TEXTBOOK), 2)
    assert (lists[0], lists[4999]) == ([(1, 1.0), (2, 1.0)], [(0, 1.0), (1, 1.0)])
    lists = search(space_of(features, Scoring()), 3)
    assert lists[2500] == [(2499, 1.0), (2501, 1.0), (2498, 1.0)]
    assert lists[4999] == [(4998, 1.0), (4997, 1.0), (4996, 1.0)]


def test_a_newcomer_enters_lists_whose_lowest_score_it_reaches():
    space = space_of([(1, [{0, 1}, {0}, {1}, {2}])], TEXTBOOK)
    entered = space.lists_entered(np.arange(4) == 0, np.array([0, 0.5, 0.6, 0]))
    assert entered.tolist() == [False, True, False, False]


def test_terms_that_the_same_rows_have_are_merged_within_each_feature():
    # Terms 0 to 29 are on the even rows, and as many again on the odd ones.
    boilerplate = [{*range(row % 2 * 30, row % 2 * 30 + 30)} for row in range(240)]
    own = [each | {60 + row % 31} for row, each in enumerate(boilerplate)]
    space = space_of([(1, own), (1, boilerplate)], TEXTBOOK)
    index = space.scorer.inverted
    assert np.bincount(index.features[index.postings.lengths() > 0]).tolist() == [33, 2]
    assert search(space, 4)[0] == [(62, 1), (124, 1), (186, 1), (2, 60 / 62)]


@pytest.mark.parametrize("size", [10, 20, 40])
def test_rows_that_their_signatures_overrate_do_not_crowd_out_better_ones(size):
    # Long sets fill their signatures, and sets of one size tie.
    rng = random.Random(size)
    space = space_of([(1, [set(rng.sample(range(300), size)) for _ in range(600)])], TEXTBOOK)
    for length in (1, 5):
        assert search(space, length, first_paired=60) == search(space, length, first_paired=300)


def test_an_index_too_large_for_the_processors_cache_gives_the_same_answer():
    space = skewed_space(MANY_ROWS + 1, 5000, 6)
    assert search(space, 10, 4800, every=2000) == search(space, 10, 5000, every=2000)


def test_a_pair_that_shares_nothing_scores_nothing():
    space = space_of([(1, [{"a"}, {"a"}, {"b"}]), (1, [{"x"}, {"y"}, {"z"}])], TEXTBOOK)
    lists = Lists.empty(np.array([0]), 3, 2)
    lists.rows[0, :2] = 2, 1
    space.score_pairs(lists)
    assert lists.scores.tolist() == [[0, 1 / 3, 0]]
    assert lists.shares.tolist() == [[[0, 0], [65535, 0], [0, 0]]]

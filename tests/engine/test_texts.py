import random

import numpy as np
import pytest

from django_jaccard_rec.models.list_format import Entries
from django_jaccard_rec.scoring import Scoring
from tests.engine.helpers import search, space_of

NOTICE = [f"notice{n}" for n in range(93)]


def text(words):
    return [None if word == "." else word for word in words.split()]


def on_topics(count):
    """Posts 0 and 10, 1 and 11, and so on share a few words."""
    return [text(f"topic{n % 10} . also{n % 10} . own{n}") for n in range(count)]


def shared_words(features, scoring=None):
    """For each entry of the first item's list."""
    space = space_of([(1, rows) for rows in features], scoring or Scoring(long_text=1))
    (lists,) = space.related(np.array([0]), 3, 1, lambda lists: lists)
    entries = Entries([], [], b"", space.evidence(lists)[0])
    return [entries.shared_words(place) for place in range((lists.rows >= 0).sum())]


@pytest.mark.parametrize("every", [1, 3, 7])
def test_a_notice_on_many_posts_changes_no_list(every):
    posts, scoring = on_topics(40), Scoring(long_text=1)
    noticed = [[*NOTICE, None] * (n % every == 0) + post for n, post in enumerate(posts)]
    lists = search(space_of([(1, noticed)], scoring), 20)
    assert lists == search(space_of([(1, posts)], scoring), 20)
    assert [row for row, _ in lists[21]] == [11, 31, 1]


def test_a_passage_that_few_posts_repeat_relates_them_and_so_does_a_whole_text():
    posts = [NOTICE * (n < 4) + post for n, post in enumerate(on_topics(40))]
    assert [row for row, _ in search(space_of([(1, posts)], Scoring()), 3)[0]] == [1, 2, 3]
    assert search(space_of([(1, [NOTICE] * 30)], Scoring()), 2)[9] == [(8, 1), (10, 1)]


def test_a_copy_scores_one_and_a_stray_word_is_not_listed():
    rng = random.Random(0)
    posts = [[f"w{n // 2}-{rng.randrange(400)}" for _ in range(600)] for n in range(20)]
    posts[1] = posts[0]
    for post in posts[2:]:
        post += ["stray"] * 2
    lists = search(space_of([(1, posts)], Scoring(max_words=1000)), 20)
    assert lists[0] == [(1, 1.0)]
    assert [(row, 0.1 < score < 0.9) for row, score in lists[2]] == [(3, True)]
    assert len(search(space_of([(1, posts)], Scoring(max_words=1000, min_score=0)), 20)[2]) == 17


def test_sharing_the_only_shared_word_is_not_being_a_copy():
    posts = [text("tea ceremony kyoto"), text("tea stain removal")]
    assert search(space_of([(1, posts)], Scoring()), 1)[0][0][1] < 0.5


def test_counts_and_phrases_tell_long_texts_apart():
    posts = ["tea . tea . milk", "milk . milk . tea", "x", "tea . tea . milk . x"]
    assert search(space_of([(1, list(map(text, posts)))], Scoring(long_text=1)), 1)[0][0][0] == 3
    posts = ["milk chocolate", "chocolate milk", "chocolate milk", "milk chocolate"]
    assert search(space_of([(1, list(map(text, posts)))], Scoring(long_text=1)), 1)[0] == [(3, 1)]


def test_of_equal_posts_the_nearest_in_time_come_first_and_a_group_once():
    dates, groups = np.array([50.0, 0, 400, 60, 45, 50]), np.array([1, -1, -1, 0, 0, 1])
    space = space_of([(1, [{"tea"}] * 6)], Scoring(), dates=dates, groups=groups)
    assert [row for row, _ in search(space, 5)[0]] == [4, 1, 2]


def test_phrases_are_named_as_the_owner_spelt_them_and_without_their_words():
    posts = ["Borrow Checker . tea . checker . Café", "borrow checker . tea . café", "tea . x"]
    assert shared_words([list(map(text, posts))]) == [
        {0: (5, ("Borrow Checker", "Café", "tea"))},
        {0: (1, ("tea",))},
    ]


def test_a_compound_is_named_in_place_of_its_parts():
    posts = ["back-end . back end . 1.66.1 . 1.66", "back end . 1.66.1 . 1.66"]
    assert shared_words([list(map(text, posts))]) == [{0: (5, ("back-end", "1.66.1"))}]


def test_each_feature_of_words_names_its_own_few():
    words = [f"w{n}" for n in range(12)]
    found = shared_words([[{1}, {1}, {1}], [words, words, []], [["a"], [], ["a"]]], Scoring())
    assert found == [{1: (12, ("w0", "w1", "w2", "w3"))}, {2: (1, ("a",))}]


def test_evidence_larger_than_its_buffer_is_whole():
    words = [letter * 100 for letter in "abcd"] + ["e" * 200]
    space = space_of([(1, [words[::-1]] * 300)], Scoring())
    for evidence in space.related(np.arange(300), 100, 1, space.evidence):
        assert len(set(evidence)) == 1
        assert Entries([], [], b"", evidence[-1]).shared_words(99) == {0: (5, (*words[3::-1],))}


def test_lists_of_an_earlier_release_have_no_shared_words():
    assert Entries([7], [0.5], b"").shared_words(0) == {}

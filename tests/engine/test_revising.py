"""Revising the choice of terms for a few changed texts, against choosing all of them afresh."""

import random
from dataclasses import replace
from functools import partial

import numpy as np
import pytest

from django_jaccard_rec.engine import revising
from django_jaccard_rec.engine.items import ItemSpace
from django_jaccard_rec.engine.revising import TermChooser
from django_jaccard_rec.engine.sets import Sets, starts_for
from django_jaccard_rec.engine.streams import Texts, tokens_of
from django_jaccard_rec.engine.weighing import FeatureTerms
from django_jaccard_rec.pipeline.data.numbering import codes_of
from django_jaccard_rec.scoring import Scoring

WORDS = 400
STEMS = np.array([-1, *(n // 2 for n in range(WORDS + 20))], np.int32)
SPELLINGS = [f"w{n}" for n in range(len(STEMS))]
NOTICE = list(range(WORDS + 3, WORDS + 20, 2))
UNCAPPED = Scoring(long_text=2, max_words=None, common_above=None, min_score=0)


@pytest.fixture(autouse=True)
def censuses(monkeypatch):
    """How many texts each census has gone through."""
    sizes, take_census = [], revising.take_census

    def counting(texts, *arguments):
        sizes.append(texts.tokens.row_count)
        return take_census(texts, *arguments)

    monkeypatch.setattr(revising, "FEWEST_WORDS", 0)
    monkeypatch.setattr(revising, "take_census", counting)
    return sizes


class Blog:
    def __init__(self, seed, count, partitions=1, groups=0):
        self.rng, self.partitions, self.groups = random.Random(seed), partitions, groups
        self.posts = {10 * n: self.post() for n in range(count)}
        self.chooser = TermChooser()

    def post(self):
        rng, odds = self.rng, [20, *(1 / n for n in range(1, WORDS))]
        words = rng.choices(range(WORDS), odds, k=rng.choice([0, 20, 80, 80]))
        group = rng.randrange(-self.groups - 1, self.groups)
        text = [*NOTICE, 0, *words] if words else words
        return tuple(text), rng.randrange(self.partitions), max(group, -1)

    def edit(self):
        rng, new = self.rng, self.post()
        key, kind = rng.choice(list(self.posts)), rng.randrange(5)
        if kind == 3:
            del self.posts[key]
        elif kind == 4:
            self.posts[key + rng.randrange(10)] = new
        else:  # Its text, its partition or its group.
            self.posts[key] = (*self.posts[key][:kind], new[kind], *self.posts[key][kind + 1 :])

    def lists(self, scoring, *, revised):
        keys = sorted(self.posts)
        texts, partitions, groups = zip(*map(self.posts.get, keys), strict=True)
        starts = starts_for(np.array(list(map(len, texts))))
        words = Sets(starts, np.array([word for text in texts for word in text], np.int32))
        feature = FeatureTerms(1, Texts(tokens_of(words, STEMS), STEMS, SPELLINGS))
        if revised:
            hashes = codes_of(list(zip(keys, texts, partitions, strict=True)))
            feature = feature._replace(choose=partial(self.chooser.choose, hashes))
        partitions, groups = np.array([partitions, groups], np.int32)
        space = ItemSpace([feature], partitions, scoring, groups=groups)
        batches = space.related(np.arange(len(keys)), 5, 1, lambda lists: lists)
        return [
            line
            for each in batches
            for line in zip(
                each.rows.tolist(), each.scores.tolist(), space.evidence(each), strict=True
            )
        ]


@pytest.mark.parametrize("seed", range(24))
def test_without_caps_it_gives_the_same_lists_scores_and_reasons(monkeypatch, censuses, seed):
    monkeypatch.setattr(revising, "MOST_CHANGED", 100)
    blog = Blog(seed, 60, partitions=1 + seed % 2, groups=15 * (seed % 3 == 0))
    # A share that no passage comes near crossing, since a revision keeps the notices as they were.
    scoring = replace(UNCAPPED, count_unshared=seed % 8 == 7, notice_share=0.45)
    blog.lists(scoring, revised=True)
    for _ in range(8):
        for _ in range(blog.rng.randint(1, 3)):
            blog.edit()
        del censuses[:]
        assert blog.lists(scoring, revised=True) == blog.lists(scoring, revised=False)
        assert len(censuses) in (0, 3)  # Of the texts that went, came, and were chosen again.


def test_one_new_text_costs_the_few_that_share_a_rare_word_with_it(censuses):
    blog, scoring = Blog(0, 300), Scoring(long_text=2, max_words=15, common_above=20)
    blog.posts[0] = (WORDS + 1, *range(40, 60)), 0, -1
    blog.lists(scoring, revised=True)
    blog.posts[9999] = (WORDS + 1, 0, WORDS + 1), 0, -1
    lists = blog.lists(scoring, revised=True)
    assert censuses == [300, 0, 1, 2]
    assert lists[-1][0][:2] == [0, -1]


@pytest.mark.parametrize("reason", ["many changes", "a small partition", "other constants"])
def test_all_are_chosen_afresh_after(censuses, reason):
    blog, scoring = Blog(0, 300), Scoring(long_text=2, max_words=15)
    blog.lists(scoring, revised=True)
    if reason == "many changes":
        for key in range(7):
            blog.posts[9000 + key] = blog.post()
            blog.lists(scoring, revised=True)
    elif reason == "a small partition":
        blog.posts[9000] = blog.posts[0][0], 1, -1
    else:
        scoring = replace(scoring, max_words=5)
    assert blog.lists(scoring, revised=True) == blog.lists(scoring, revised=False)
    assert [size for size in censuses if size >= 300] == [300, len(blog.posts)]

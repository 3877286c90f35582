"""Texts from the database to streams of word numbers."""

import copy
import random

import pytest
from django.db.models import F

from django_jaccard_rec.engine import tokens
from django_jaccard_rec.features import Words
from django_jaccard_rec.features.words import text_of
from django_jaccard_rec.pipeline.data import texts
from django_jaccard_rec.pipeline.data.texts import BREAK, STOP, Lexicon
from tests.factories import PostFactory
from tests.pipeline.helpers import recompute, stored
from tests.testapp.models import Category, Post


def spelt(lexicon, given):
    starts, words = lexicon.split(given)
    return [
        [lexicon.spellings[word] for word in words[starts[row] : starts[row + 1]]]
        for row in range(len(given))
    ]


def test_streams_keep_order_spelling_stop_words_and_breaks():
    lexicon = Lexicon(Words("body"))
    given = [(1, 0, "fr", "Pain de seigle, pains"), (2, 0, "fr", " "), (3, 0, "en", "de\n\npain")]
    assert spelt(lexicon, given) == [["Pain", "de", "seigle", "", "pains"], [], ["de", "", "pain"]]
    words = lexicon.split(given).words
    pain, _, seigle, _, _, de, _, _ = stems = lexicon.stems[words].tolist()
    assert stems == [pain, STOP, seigle, BREAK, pain, de, BREAK, pain]
    assert {pain, seigle, de} == set(range(len(lexicon.codes)))
    assert spelt(lexicon, []) == []


def test_a_copy_without_its_tables_gives_the_same_stems():
    def stems(lexicon, text):
        words = lexicon.split([(1, 0, "en", text)]).words
        return lexicon.stems[words].tolist(), lexicon.spelling_codes[words].tolist()

    lexicon = Lexicon(Words("body"))
    before = stems(lexicon, "Rye loaves, the oven")
    lexicon = copy.deepcopy(lexicon)
    stems(lexicon, "salt water flour ovens")
    assert stems(lexicon, "Rye loaves, the oven") == before
    assert len(lexicon.codes) == 6


@pytest.mark.parametrize(
    ("module", "limit", "value"),
    [(texts, "CACHE_BYTES", 0), (texts, "_CHARACTERS_AT_ONCE", 50), (tokens, "_SLOTS", 16)],
)
def test_limits_on_memory_change_no_result(monkeypatch, module, limit, value):
    rng = random.Random(0)
    words = ["".join(rng.choices("abé", k=rng.randint(1, 5))) for _ in range(300)]
    expected = [rng.choices(words, k=rng.randrange(30)) for _ in range(100)]
    given = [(n, 0, rng.choice(["en", "fr", None]), " ".join(w)) for n, w in enumerate(expected)]
    monkeypatch.setattr(module, limit, value)
    lexicon = Lexicon(Words("body"))
    assert spelt(lexicon, given[:40]) + spelt(lexicon, given[40:]) == expected


def test_the_cache_is_capped_by_bytes(monkeypatch):
    rng, lexicon, sizes = random.Random(0), Lexicon(Words("body")), []
    monkeypatch.setattr(texts, "CACHE_BYTES", cap := tokens.ChunkTable().size + 100_000)
    for _ in range(20):
        lexicon.split([(1, 0, "zh", "".join(rng.choices("机器学习", k=2000)))])
        sizes.append(lexicon._cache.size if lexicon._cache else 0)
    assert 0 in sizes
    assert 0 < max(sizes) <= cap


def test_an_error_names_its_item():
    with pytest.raises(AttributeError, match="the item with the key 8"):
        Lexicon(Words("body")).split([(7, 0, "en", "rye"), (8, 0, "en", ["not text"])])


def test_json_of_any_depth_gives_its_strings_in_order():
    value = {"b": "loaf", "a": [1, "rye"]}
    for _ in range(5000):
        value = [value]
    assert text_of(value) == "rye\n\nloaf"


def test_each_item_has_its_own_language(db, declare, django_assert_num_queries):
    feature = Words("title", "body", language=F("language"))
    recommender = declare(Post, features=[feature])
    french = PostFactory(title="Pain", body="de seigle", language="fr-CA")
    blank = PostFactory(title="Rye", body="", language="")
    with django_assert_num_queries(2):
        found = feature.texts(recommender, [blank.pk, french.pk], "default")
    assert found == [
        (french.pk, 0, "fr-CA", "Pain"),
        (french.pk, 1, "fr-CA", "de seigle"),
        (blank.pk, 0, "auto", "Rye"),
    ]
    unsaved = Post(title="Pain", language="fr")
    assert feature.unsaved_texts(recommender, unsaved) == [(None, 0, "fr", "Pain")]


def test_the_french_part_of_an_english_site_does_not_relate_on_function_words(db, declare):
    recommender = declare(Post, features=[Words("title", language=F("category__title"))])
    french = Category.objects.create(title="fr")
    horse, _, horses = (
        PostFactory(title=title, category=french)
        for title in ["Le cheval de trait", "Le cours de piano", "Les chevaux au pré"]
    )
    recompute("testapp.Post")
    assert [key for key, _ in stored(Post)[horse.pk]] == [horses.pk]
    assert "category__title" in recommender.lookups()  # So that a new language is a change.


@pytest.mark.parametrize(
    ("options", "numbers"),
    [
        ({"language": F("language"), "stop_words": {"acme"}}, []),
        ({"language": "pt-br", "stop_words": ["acme"]}, []),
        ({"language": F("locale")}, [4]),
        ({"language": F("category")}, [6]),
        ({"language": "language"}, [6]),
        ({"stop_words": "acme"}, [6]),
        ({"stop_words": None}, [6]),
    ],
)
def test_checks(options, numbers):
    feature = Words("title", **options)
    problems = [*feature.problems(Post), *feature.slow_problems(Post)]
    assert [number for number, _, _ in problems] == numbers

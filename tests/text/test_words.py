import unicodedata

import pytest
from hypothesis import given
from hypothesis import strategies as st

from django_jaccard_rec.text.stemming import splitter_for


def stems(text, language="auto", min_length=2, limit=None):
    return splitter_for(language, min_length).stems([text], limit)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("The Runner's running tests", ["runner", "run", "test"]),
        ("It’s C++ and C#, not R", ["c++", "c#"]),
        ("state-of-the-art home/work", ["state", "art", "home", "work"]),
        ("ＤＪＡＮＧＯ hy\u00adphen", ["django", "hyphen"]),
        ("Новые серверы для сервера", ["нов", "сервер"]),
        ("हिन्दी की किताबें", ["हिन्द", "किताब"]),
        ("画像を表示するためのGTKライブラリー", ["画像", "表示", "gtk", "ライブラリ"]),
        ("机器学习", ["机器", "器学", "学习"]),
        ("🔥 ... !", []),
    ],
)
def test_useful_sets_in_many_scripts_with_no_set_up(text, expected):
    assert stems(text) == expected


def test_markup_is_ignored():
    html = """<style>p {color: red}</style><h1 class="big">Caf&eacute;</h1><p>Rye<br>l<b>oa</b>f
    <!-- secret --><script>alert("boo")</script><a href="https://example.com/x">oven</a></p>"""
    assert stems(html, None) == ["café", "rye", "loaf", "oven"]


def test_plain_text_with_angle_brackets_keeps_its_words():
    assert stems("price < cost & tax > zero", None) == ["price", "cost", "tax", "zero"]
    assert stems("Why Vec<String> beats List<T> when x<y today", None) == [
        "why", "vec", "string", "beats", "list", "when", "today",
    ]  # fmt: skip


def test_no_language_means_no_stemming_and_no_stop_words():
    assert stems("The languages of a language", None, 3) == ["the", "languages", "language"]


def test_the_sites_language_is_the_default(settings):
    settings.LANGUAGE_CODE = "de-at"
    assert stems("Die Häuser und das Haus") == ["haus"]


def test_a_long_text_keeps_its_most_frequent_words():
    assert stems("rye oven salt salt water water water", limit=3) == ["water", "salt", "rye"]


def test_spellings_give_a_real_word_for_each_stem():
    assert splitter_for("en", 2).spellings(["Studies, studying"]) == {"studi": "studies"}


@given(st.text(), st.sampled_from(["auto", "ru", "ja", None]))
def test_any_text_gives_distinct_stems_without_spaces(text, language):
    found = stems(text, language)
    assert len(found) == len(set(found))
    assert all(stem and stem.split() == [stem] for stem in found)


@given(st.text(st.characters(exclude_characters="<>&≮≯", exclude_categories=["Cs"])))
def test_unicode_form_and_spacing_do_not_matter(text):
    assert stems(text) == stems(f" {unicodedata.normalize('NFD', text).replace(' ', '  ')}\n")

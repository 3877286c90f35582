import re
import unicodedata

import pytest
from django.core.exceptions import ValidationError
from hypothesis import given
from hypothesis import strategies as st

from django_jaccard_rec.tags import format_tags, parse_tags
from django_jaccard_rec.text.folding import fold
from django_jaccard_rec.text.slugs import slug_for
from django_jaccard_rec.text.tag_names import clean_names

TRICKY = st.sampled_from('",“”，、; \t\n\u200b\u0301aA#10')
CHARACTERS = st.one_of(TRICKY, st.characters(exclude_categories=["Cc", "Cs"]))
# The browser's parser gets these too.
CASES = [
    ("machine learning", ["machine learning"]),
    ("a,b，c、d;e；f\ng\r\nh،i", list("abcdefghi")),
    ("bread\trye\r\nbaking\t\r\n", ["bread", "rye", "baking"]),
    (" ,, a  b ,\n\n", ["a b"]),
    ('"Paris, Texas" , film', ["Paris, Texas", "film"]),
    ('"Paris,\nTexas"\tfilm', ["Paris, Texas", "film"]),
    ("“Paris, Texas”, film", ["Paris, Texas", "film"]),
    ('"say ""hi"", Bob"', ['say "hi", Bob']),
    ('12" vinyl, 7" vinyl', ['12" vinyl', '7" vinyl']),
    ('"a" b, c', ['"a" b', "c"]),
    ("#bread #rye", ["bread", "rye"]),
    ("#bread#rye ＃パン, #3d", ["bread", "rye", "パン", "3d"]),
    ("sour dough #rye", ["sour dough", "rye"]),
    ("#2024 #C# #🔥", ["2024", "C#", "🔥"]),
    ("C#, F# tips, C#9, #1 hit, issue #5", ["C#", "F# tips", "C#9", "#1 hit", "issue #5"]),
    ('"#include", #, #️⃣', ["#include", "#", "#️⃣"]),
    ("1,000 miles,a,$2,500,000", ["1,000 miles", "a", "$2,500,000"]),
    ("1,00,000 steps;1,5 Liter;3,5%", ["1,00,000 steps", "1,5 Liter", "3,5%"]),
    ("2019,2020;1,2,3;mp3,100 tips", ["2019", "2020", "1", "2", "3", "mp3", "100 tips"]),
    ("1, 000", ["1", "000"]),
    ('""', []),
    ("", []),
]


@pytest.mark.parametrize(
    ("text", "names"), [*CASES, ("Django, django, ＤＪＡＮＧＯ,\u200b", ["Django"])]
)
def test_parsing(text, names):
    assert parse_tags(text) == names


@given(st.lists(st.text(CHARACTERS, max_size=12)))
def test_format_then_parse_gives_the_same_tags(typed):
    names = list(clean_names(typed).values())
    assert parse_tags(format_tags(names)) == names


@given(st.text(st.one_of(TRICKY, st.characters(exclude_categories=[]))))
def test_any_text_gives_storable_tags_or_a_validation_error(text):
    try:
        names = parse_tags(text)
    except ValidationError as error:
        refusal = error.messages[0]
        assert refusal.encode(errors="ignore").decode() == refusal
        return
    assert all(fold(name).encode() and "\0" not in name and len(name) <= 300 for name in names)
    assert len(set(map(fold, names))) == len(names)
    assert parse_tags(format_tags(names)) == names


@given(st.text(CHARACTERS, max_size=200))
def test_a_slug_is_one_plain_part_of_a_path(name):
    slugs = [slug_for(name, attempt) for attempt in range(3)]
    assert len(set(slugs)) == 3
    assert all(re.fullmatch(r"[^\s/?#%.]{1,255}", slug) for slug in slugs)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("x" * 201, "at most 200 characters"),
        ("ﷺ" * 20, "too long"),
        ("a\0b", r"U\+0000"),
        ("a\ud800", r"U\+D800"),
        (",".join(map(str, range(1001))), "at most 1000"),
        ('"Paris, Texas', "not closed"),
        ('"\ud800', r"U\+D800"),
        ("\ud800" * 300, r"U\+D800"),
        ('"' * 400_000, "at most 200 characters"),
        ("a" + "\u0301\u0316" * 200_000, "at most 200 characters"),
        ("," * 500_001, "at most 500000 characters"),
    ],
    ids=range(11),
)
def test_refusals_name_the_cause(text, message):
    with pytest.raises(ValidationError, match=message):
        parse_tags(text)


def test_a_slug_keeps_the_letters_of_its_language():
    names = ["İzmir Çarşı", "Știință", "کتاب فارسی"]
    assert list(map(slug_for, names)) == ["izmir-çarşı", "știință", "کتاب-فارسی"]


def test_a_name_is_measured_once_composed():
    assert parse_tags(unicodedata.normalize("NFD", "ᾂ" * 120)) == ["ᾂ" * 120]


@pytest.mark.parametrize(
    "unit", ['"', '"",', '"a,', "“", "“a”b,", "1,", "1,000", "#", "#1", " ", "#a "]
)
def test_the_longest_text_of_any_pattern_ends_in_tags_or_a_refusal(unit):
    # In quadratic time, any of these would take hours.
    try:
        outcome = parse_tags(unit * (499_998 // len(unit)) + "z")
    except ValidationError as error:
        outcome = error.messages
    assert 1 <= len(outcome) <= 3


def test_a_string_is_not_a_list_of_tags():
    with pytest.raises(TypeError, match="list of tags"):
        format_tags("django")

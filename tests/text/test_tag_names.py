import re

import pytest
from django.core.exceptions import ValidationError
from hypothesis import given
from hypothesis import strategies as st

from django_jaccard_rec.tags import format_tags, parse_tags
from django_jaccard_rec.text.folding import fold
from django_jaccard_rec.text.slugs import slug_for
from django_jaccard_rec.text.tag_names import clean_names

TRICKY = st.sampled_from('",“”，、; \n\u200b\u0301aA')
CHARACTERS = st.one_of(TRICKY, st.characters(exclude_categories=["Cc", "Cs"]))


@pytest.mark.parametrize(
    ("text", "names"),
    [
        ("machine learning", ["machine learning"]),
        ("a,b，c、d;e；f\ng\r\nh،i", list("abcdefghi")),
        (" ,, a  b ,\n\n\u200b,", ["a b"]),
        ("Django, django, ＤＪＡＮＧＯ", ["Django"]),
        ('"Paris, Texas" , film', ["Paris, Texas", "film"]),
        ("“Paris, Texas”, film", ["Paris, Texas", "film"]),
        ('"say ""hi"", Bob"', ['say "hi", Bob']),
        ('12" vinyl, 7" vinyl', ['12" vinyl', '7" vinyl']),
        ('"open, end', ['"open', "end"]),
        ('"a" b, c', ['"a" b', "c"]),
        ('""', []),
        ("", []),
    ],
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
    except ValidationError:
        return
    assert all(fold(name).encode() and "\0" not in name and len(name) <= 200 for name in names)
    assert len(set(map(fold, names))) == len(names)
    assert parse_tags(format_tags(names)) == names


@given(st.text(CHARACTERS, max_size=200))
def test_a_slug_is_one_plain_part_of_a_path(name):
    slugs = [slug_for(fold(name), attempt) for attempt in range(3)]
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
        ('"' * 1_000_000, "at most 200 characters"),
    ],
    ids=range(6),
)
def test_refusals_name_the_cause(text, message):
    with pytest.raises(ValidationError, match=message):
        parse_tags(text)


def test_a_string_is_not_a_list_of_tags():
    with pytest.raises(TypeError, match="list of tags"):
        format_tags("django")

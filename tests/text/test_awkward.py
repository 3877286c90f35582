"""No text may stop or stall a run."""

import random
import unicodedata

import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st

from django_jaccard_rec.text.folding import fold
from tests.text.helpers import counted, split, stems

LANGUAGES = ["en", "fr", "tr", "ko", "ru", "ar", "vi", "ja", "xx", None]
MARKUP = "<{[]!`\u1fef~.-+"  # Each kind has one of these.
PIECES = [
    *"<>[]{}()`'\"&#;:.,/\\|!?%=-_*~+@^ \n\r\t\0é́ͅİßﷺ가를漢ーกั\u200c\u200d\ud800\udfff😀",
    *["<span>", "<a ", '<a b="', "<!--", "-->", "<script>", "</script>", "<?", "<%", "```", "&#"],
    *["{%", "{{", "{% comment %}", "](", "![", "[/a]", "\n[a]: ", "\n.. a::", "\n :a:", "\n..\n "],
    *["http://", "www.", "a.", "a-", "l'", "c++", "1.", "rye", "---\na:", "a@", "\uff9e\u0301"],
]


@pytest.mark.parametrize(
    "middle",
    [
        pytest.param("&#" + "1" * 4301 + ";", id="long character reference"),
        pytest.param("&#0;&#xD800;&#9999999;&#x;", id="impossible characters"),
        pytest.param("\u0301\u0316" * 50_000, id="combining marks"),
        pytest.param("<span>" * 42_000, id="unclosed tags"),
        pytest.param("\ud800 \udfff\ud800\0", id="lone surrogates"),
        pytest.param("a" * 250_000, id="one long word"),
    ],
)
def test_the_words_around_awkward_text_are_found(middle):
    assert stems("rye loaf") <= stems(f"rye {middle} loaf")


def test_marks_past_any_real_number_are_not_normalised():
    assert len(fold("a" + "\u0301\u0316" * 50_000)) <= 256
    assert len(fold("a" + "\u0301\uff9e" * 50_000)) <= 256


@pytest.mark.parametrize("seed", range(5))
def test_random_mixtures_of_markup_and_scripts(seed):
    rng = random.Random(seed)
    for _ in range(200):
        text = "".join(rng.choices(PIECES, k=rng.randrange(40)))
        words = counted(f"first {text} \n\nlast", rng.choice(LANGUAGES))
        assert words.encode().startswith(b"first"), ascii(text)
        assert "\0" not in words, ascii(text)


@settings(derandomize=True)
@given(st.text(st.characters(exclude_categories=["Cs"])))
@example("```À\n")
@example("rye[^é] [café]loaf[/café] x≮y")
def test_unicode_form_does_not_matter(text):
    assert split(unicodedata.normalize("NFD", text)) == split(text)


@settings(derandomize=True)
@given(st.text(st.characters(exclude_characters=MARKUP, exclude_categories=["Cs"])))
def test_spacing_does_not_matter_outside_markup(text):
    assert split(f" {text.replace(' ', '  ')} ") == split(text)


@settings(derandomize=True)
@given(
    st.text(st.sampled_from("aIıİi\u0307\u0301ŉşșßẞǰΐᾳي\u0654\u200c\u200dൻ´ ") | st.characters())
)
def test_folding_twice_changes_nothing(text):
    assert fold(fold(text)) == fold(text)

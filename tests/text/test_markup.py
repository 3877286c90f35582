import pytest

from tests.text.helpers import counted, phrases

ONLY_RYE_AND_LOAF = {
    "html": [
        '<style>p {color: red}</style><h1 class="big">rye</h1><p>l<b>oa</b>f',
        'rye<!-- secret --><script>if (x<y) alert("boo")</script>loaf',
        '<A HREF="https://example.com/x" title="1 > 0">rye</A><BR>loaf',
        "<!DOCTYPE html><html><body>rye&nbsp;l&#111;&#x61;f</body></html>",
        '<my-card open><o:p>rye</o:p><embed embedtype="image" id="4"/><x-end>loaf',
        '<img alt="photo" src="data:image/png;base64,iVBORw0KGgo=">rye<svg><g>Icon</g></svg>loaf',
        '<a\n  href="/about/"\n  class=button>rye</a> <input type=checkbox checked>loaf',
    ],
    "markdown": [
        "![photo](https://www.example.com/a.png) **rye** _loaf_",
        '[rye](/posts/first-post/ "Some title") [loaf](https://example.com/wiki/Bread_(food))',
        "[![badge](/badge.svg)](/status) # rye\n\n> - [x] loaf",
        '[rye][first] loaf[^note]\n\n[first]: /posts/first/ "Title"\r\n[second]: other.html',
        "```python\nrye\n```\n~~~toml\nloaf\n~~~",
        "---\nlayout: post\ndraft: false\n---\nrye\n\n| loaf |\n| --- |",
        "!!! note\n    rye\n\n> [!WARNING]\n:::tip\nloaf :smile: {#anchor} {: .wide}",
        "rye <https://example.com/a> <baker@example.com> loaf",
    ],
    "rst": [
        ":func:`rye` :py:class:`~loaf`",
        "`rye <https://example.com/a>`_ :ref:`loaf <some-label>` [1]_ [#note]_",
        ".. _some-label:\n\n.. note:: rye\n\n.. code-block:: python\n   :linenos:\n\n   loaf",
        "rye\n===\n\n.. image:: pictures/a.png\n   :alt: photo\n   :width: 20px\n\nloaf",
        "rye\n\n..\n   Local Variables:\n   mode: text\n\nloaf",
    ],
    "shortcodes": [
        '[caption id="attachment_6" align="left"]rye[/caption] [gallery] loaf',
        "[quote]rye[/quote] [url=https://example.com]loaf[/url] [contact-form-7 id=3]",
        '{{< figure src="a.png" >}} rye {{% notice tip %}}loaf{{% /notice %}}',
    ],
    "templates": [
        "{% load static %}{% if user %}rye{% endif %} {{ post.title|upper }} {# todo #} loaf",
        '<a href="{% url "home" %}">rye</a>{% comment %} old {{ text }} {% endcomment %}loaf',
        "rye <?php echo $name; ?> <%= link_to home %> loaf",
    ],
    "addresses": [
        "rye (https://example.com/a?b=c&d=e), www.example.org/page loaf",
        "rye github.com/someone/project mailto:baker@example.com baker@example.co.uk loaf",
        "rye https://ru.wikipedia.org/wiki/Хлеб loaf",
    ],
}


@pytest.mark.parametrize("text", [text for texts in ONLY_RYE_AND_LOAF.values() for text in texts])
def test_markup_neither_counts_nor_hides(text):
    assert counted(text) == "rye loaf"


@pytest.mark.parametrize(
    ("opening", "closing"),
    [
        ("<!--", "-->"),
        ("<script>", "</script>"),
        ("<style>", "</style>"),
        ("<textarea>", "</textarea>"),
        ("<?php", "?>"),
        ("<%", "%>"),
        ("{%", "%}"),
        ("{{", "}}"),
        ("{% comment %}", "{% endcomment %}"),
        ('<a title="', '">'),
        ("](", ")"),
    ],
)
def test_markup_that_is_talked_about_or_never_closed_hides_nothing(opening, closing):
    for text in [
        f"Type `{opening}` rye loaf `{closing}` oven <br>",
        f"Type `x {opening}` rye loaf `{closing}` oven",
        f"```\n{opening}\n```\nrye loaf\n```\n{closing}\n```\noven",
        f"<p>Type {opening} rye loaf oven",
    ]:
        assert {"rye", "loaf", "oven"} <= set(counted(text).split()), text


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("price < cost & tax > zero", "price cost tax zero"),
        (
            "Vec<String> beats List<Item> when x<y holds, or z>3</p>",
            "Vec String beats List Item holds",
        ),
        ("The `<dialog>` and <code>&lt;table&gt;</code> elements", "dialog table elements"),
        ("[Solved] Rye [video tutorial] (part two)", "Solved Rye video tutorial part two"),
        ("[Update]: rye is back", "Update rye back"),
        ("Wait... std::vector works at 10:30", "Wait std vector works 10 30"),
        ("Q&notes, R&D", "Q notes R&D"),
        ("---\nRye bread\n---\nloaf", "Rye bread loaf"),
        ("见https://example.com/a学习", "见 学习"),
    ],
)
def test_text_that_looks_like_markup_keeps_its_words(text, expected):
    assert counted(text) == expected


def test_phrases_end_at_punctuation_and_blocks_but_not_at_emphasis_or_wrapped_lines():
    text = (
        "<h1>Rye bread</h1>Dark *rye*\n[flour](/f) of <b>Riga</b>, salt\r\n\r\nwater\n* oven (hot)"
    )
    assert phrases(text) == ["Rye bread", "Dark rye flour of Riga", "salt", "water", "oven", "hot"]

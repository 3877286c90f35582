"""Tag names as people type them: cleaning one, and reading and writing a line of several.

tag-input.js splits text by the same rules, and the tests give both the same cases.
"""

import re
import unicodedata
from collections.abc import Iterable, Iterator

from django.core.exceptions import ValidationError
from django.utils.translation import gettext_lazy as _

from django_jaccard_rec.limits import MAX_TAG_LENGTH, MAX_TAGS_PER_CALL
from django_jaccard_rec.text.folding import fold

MAX_FOLDED_LENGTH = 255
UNSTORABLE = re.compile("[\x00-\x1f\x7f-\x9f\ud800-\udfff]")

# Room for the most and longest tags, even if all their characters are doubled quotes.
_MAX_TEXT_LENGTH = MAX_TAGS_PER_CALL * (2 * MAX_TAG_LENGTH + 100)
# No character is composed of more than four.
_MAX_DECOMPOSED_LENGTH = 4 * MAX_TAG_LENGTH

# Commas and semicolons (Latin, full-width, ideographic and Arabic), tabs and line ends.
_SEPARATORS = ",，、､،;；؛\t\n\r\v\f\x85\u2028\u2029"
# 1,000 and 1,00,000 and "1,5 kg", but not the lists 2019,2020 and 1,2,3.
_NUMBER = r"""
    (?<!\w) (?<!\d,)
    (?: [1-9]\d{0,2} (?:,\d{2,3}){0,3} ,\d{3} (?!,?\d) | \d{1,3},\d\d? (?=[ ]?%|[ ][^\W\d]) )
"""
_PIECE = re.compile(
    rf"""
    \s*+
    (?: (?: "(?P<straight>(?:[^"]|"")*+)" | “(?P<curly>[^“”]*+)” ) [^\S{_SEPARATORS}]*+
      | (?P<bare>(?:{_NUMBER}|[^{_SEPARATORS}])*+)
    )
    (?:[{_SEPARATORS}]|\Z)
    """,
    re.VERBOSE,
)
_UNCLOSED = re.compile('["“][^"“”]*')
# Not the end of C#, nor the start of the keycap emoji.
_HASH = re.compile(r"[#＃](?=[^\s#＃\ufe0f\u20e3])")
# Among other words, #1 is a number.
_HASH_IN_TEXT = re.compile(rf"(?<!\S){_HASH.pattern}(?!\d+\b)")
_NEEDS_QUOTES = re.compile(rf'^["“]|(?<!\S)[#＃]|[{_SEPARATORS}]')


def clean_name(name: str) -> tuple[str, str]:
    """(folded, shown) forms of a name. The folded form of a blank name is empty."""
    if not isinstance(name, str):
        raise TypeError(f"A tag is a string or a Tag, not {name!r}.")
    # Cut before normalising, which takes quadratic time on a run of accents.
    shown = unicodedata.normalize("NFC", " ".join(name.split())[: _MAX_DECOMPOSED_LENGTH + 1])
    if found := UNSTORABLE.search(shown):
        raise ValidationError(
            _("The tag %(name)s contains the control character U+%(code)s. Remove it."),
            code="control_character",
            params={"name": repr(shown[:30]), "code": f"{ord(found[0]):04X}"},
        )
    # One ligature can fold to eighteen letters.
    if len(shown) > MAX_TAG_LENGTH or len(folded := fold(shown)) > MAX_FOLDED_LENGTH:
        raise ValidationError(
            _("The tag “%(name)s…” is too long. A tag has at most %(limit)d characters."),
            code="tag_too_long",
            params={"name": shown[:30], "limit": MAX_TAG_LENGTH},
        )
    return folded, shown


def clean_names(names: Iterable[str]) -> dict[str, str]:
    """The first spelling of each name by its folded form, without blank ones."""
    spellings: dict[str, str] = {}
    for folded, shown in map(clean_name, names):
        if folded:
            spellings.setdefault(folded, shown)
        if len(spellings) > MAX_TAGS_PER_CALL:
            raise ValidationError(
                _("Too many tags. Give at most %(limit)d at a time."),
                code="too_many_tags",
                params={"limit": MAX_TAGS_PER_CALL},
            )
    return spellings


def parse_tags(text: str) -> list[str]:
    """Return the names in `text`, each once, or raise `ValidationError`.

    `text` is what someone typed or pasted. Commas, semicolons, tabs, line ends and the # of a
    hashtag separate names. Spaces and the comma in a number do not. Double quotes protect a name.
    """
    if len(text) > _MAX_TEXT_LENGTH:
        raise ValidationError(
            _("This is too much text for tags. Give at most %(limit)d characters."),
            code="text_too_long",
            params={"limit": _MAX_TEXT_LENGTH},
        )
    return list(clean_names(dict.fromkeys(_split(text))).values())


def format_tags(tags: Iterable[object]) -> str:
    """Return one line that `parse_tags` reads back as `tags`, which are names or `Tag` objects."""
    if isinstance(tags, str):
        raise TypeError(f"Expected a list of tags, not the string {tags!r}.")
    return ", ".join(_quoted(str(tag).strip()) for tag in tags)


def _split(text: str) -> Iterator[str]:
    for straight, curly, bare in _PIECE.findall(text):
        if not bare:
            yield straight.replace('""', '"') or curly
        elif _UNCLOSED.fullmatch(bare):
            raise ValidationError(
                _("The quotation mark in %(name)s is not closed. Close it or remove it."),
                code="unclosed_quote",
                params={"name": clean_name(bare)[1]},
            )
        else:
            all_hashtags = all(map(_HASH.match, bare.split())) and len(_HASH.findall(bare)) > 1
            yield from (_HASH if all_hashtags else _HASH_IN_TEXT).split(bare)


def _quoted(name: str) -> str:
    return '"' + name.replace('"', '""') + '"' if _NEEDS_QUOTES.search(name) else name

"""Tag names as people type them: cleaning one, and reading and writing a line of several."""

import re
import unicodedata
from collections.abc import Iterable, Iterator

from django.core.exceptions import ValidationError
from django.utils.translation import gettext_lazy as _

from django_jaccard_rec.limits import MAX_TAG_LENGTH, MAX_TAGS_PER_CALL
from django_jaccard_rec.text.folding import fold

MAX_FOLDED_LENGTH = 255

# Commas and semicolons (Latin, full-width, ideographic and Arabic), and every kind of line end.
_SEPARATORS = ",，、､،;；؛\n\r\v\f\x85\u2028\u2029"
_PIECE = re.compile(
    rf"""
    \s*+
    (?: (?: "(?P<straight>(?:[^"]|"")*+)" | “(?P<curly>[^“”]*+)” ) [^\S{_SEPARATORS}]*+
      | (?P<bare>[^{_SEPARATORS}]*+)
    )
    (?P<end>[{_SEPARATORS}]|\Z)
    """,
    re.VERBOSE,
)
_NEEDS_QUOTES = re.compile(f'^["“]|[{_SEPARATORS}]')
_UNSTORABLE = re.compile("[\x00-\x1f\x7f-\x9f\ud800-\udfff]")


def clean_name(name: str) -> tuple[str, str]:
    """(folded, shown) forms of a name. The folded form of a blank name is empty."""
    if not isinstance(name, str):
        raise TypeError(f"A tag is a string or a Tag, not {name!r}.")
    shown = " ".join(unicodedata.normalize("NFC", name).split())
    if found := _UNSTORABLE.search(shown):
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


def split_tags(text: str) -> Iterator[str]:
    """The pieces between separators, unquoted. The last is what is still being typed."""
    for piece in _PIECE.finditer(text):
        yield (piece["straight"] or "").replace('""', '"') or piece["curly"] or piece["bare"] or ""
        if not piece["end"]:
            return


def parse_tags(text: str) -> list[str]:
    """Names separated by commas, semicolons or line ends. Double quotes protect separators."""
    return list(clean_names(split_tags(text)).values())


def format_tags(tags: Iterable[object]) -> str:
    """One line of names or `Tag` objects, which `parse_tags` reads back as the same tags."""
    if isinstance(tags, str):
        raise TypeError(f"Expected a list of tags, not the string {tags!r}.")
    return ", ".join(_quoted(str(tag).strip()) for tag in tags)


def _quoted(name: str) -> str:
    return '"' + name.replace('"', '""') + '"' if _NEEDS_QUOTES.search(name) else name

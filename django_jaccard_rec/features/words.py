"""The words of text fields as a feature."""

from collections.abc import Collection, Iterable, Iterator, Sequence, Set
from contextlib import contextmanager
from importlib.metadata import version
from typing import TYPE_CHECKING, Any

from django.contrib.auth import get_user_model
from django.db.models import F, Model, QuerySet
from django.utils.translation import gettext_lazy, ngettext

from django_jaccard_rec.db.keys import Key, KeyIn, root_model
from django_jaccard_rec.db.paths import fields_along, is_same_object
from django_jaccard_rec.features.base import (
    Comparison,
    Problems,
    Shared,
    Side,
    is_list_of,
    listed,
    path_problems,
)
from django_jaccard_rec.features.fields import FieldFeature, follow
from django_jaccard_rec.registry import registered_models

# Lazy, so that web processes do not load the text libraries.
lazy from django_jaccard_rec.text.languages import language_code

if TYPE_CHECKING:
    from django_jaccard_rec.recommenders import Recommender


# The item's key, the field's position, language and text.
type Text = tuple[Key, int, str | None, str]


class Words(FieldFeature):
    """The words and phrases of text fields, without their markup.

    `language` chooses the stemmer and stop words: a code, `"auto"` for `LANGUAGE_CODE`,
    `F("field")` for each item's own, or `None` for neither. `stop_words` are the site's own, which
    are ignored too, in any inflection. So are words shorter than `min_length`, where a name such
    as R counts as two letters. Public reasons name shared words only if `named` is true. `weight`
    is relative to the other features.
    """

    kind = "words"
    label = gettext_lazy("Words")  # type: ignore[assignment]

    def __init__(
        self,
        *fields: str,
        weight: float = 1.0,
        language: str | F | None = "auto",
        stop_words: Collection[str] = (),
        min_length: int = 2,
        named: bool = True,
    ) -> None:
        super().__init__(*fields, weight=weight)
        self.language = language
        self.stop_words = stop_words
        self.min_length = min_length
        self.named = named

    @property
    def _language_paths(self) -> list[str]:
        return [self.language.name] if isinstance(self.language, F) else []  # type: ignore[attr-defined]

    def paths(self, recommender: "Recommender") -> Sequence[str]:
        return [*self.lookups, *self._language_paths]

    def fingerprint(self) -> str:
        # A new release of Snowball may give other stems.
        return f"{super().fingerprint()} {version('pystemmer')}"

    def problems(self, model: type[Model]) -> Problems:
        yield from (found := list(super().problems(model)))
        for lookup in () if found else self.lookups:
            fields = fields_along(model, lookup)
            if len(fields) == lookup.count("__") + 1 and fields[-1].is_relation:
                hint = f'Name one of its text fields, "{lookup}__...", or use Values("{lookup}").'
                yield 6, f"{self!r} names the relation {lookup!r}, which has no words.", hint
        if not (isinstance(self.min_length, int) and self.min_length >= 1):
            yield 6, f"min_length of {self!r} must be 1 or more.", "The default is 2."
        words: Any = self.stop_words
        if not is_list_of(list(words) if isinstance(words, Set) else words, str):
            yield 6, f"stop_words of {self!r} must be a list of words.", 'Write ["acme", "blog"].'
        for path in self._language_paths:
            yield from (found := list(path_problems(model, [path], repr(self))))
            if not found and fields_along(model, path)[-1].is_relation:
                hint = f'Name the field that holds a code such as "en": F("{path}__...").'
                yield 6, f"The language of {self!r} is a relation.", hint

    def slow_problems(self, model: type[Model]) -> Problems:
        if self.language in (None, "auto") or self._language_paths:
            return
        if not (isinstance(self.language, str) and language_code(self.language)):
            hint = 'Use a code such as "en" or "ru", or None for no stemming and no stop words.'
            yield 6, f"The language of {self!r} is not known.", hint

    def texts(
        self, recommender: "Recommender", keys: Sequence[Key], using: str | None
    ) -> list[Text]:
        """The given items' texts. Those of one item are adjacent, and always in the same order."""
        items: QuerySet[Any] = recommender.model._base_manager.using(using)
        items = items.filter(KeyIn("pk", keys)).order_by()
        texts: list[Text] = []
        # One by one, since joining lookups would multiply their rows. The language is joined to
        # each, so that every row of a table of translations has its own.
        for position, lookup in enumerate(self.lookups):
            texts += self._texts(position, items.values_list("pk", lookup, *self._language_paths))
        return sorted(texts)

    def unsaved_texts(self, recommender: "Recommender", obj: Model) -> list[Text]:
        """What `texts` would give if `obj` were saved, under the key `None`."""
        language = [follow(obj, path) for path in self._language_paths]
        values = self.unsaved_values(obj)
        return [
            text for _, at, value in values for text in self._texts(at, [(None, value, *language)])
        ]

    def _texts(self, position: int, rows: Iterable[tuple[Any, ...]]) -> Iterator[Text]:
        language: Any = self.language
        is_per_item = isinstance(language, F)
        for row in rows:
            key, value = row[0], row[1]
            if is_per_item:
                language = str(row[2] or "auto")
            if value is not None and not isinstance(value, str):
                with self.naming_item(key):
                    value = text_of(value)
            if value:
                yield key, position, language, value

    @contextmanager
    def naming_item(self, key: Key) -> Iterator[None]:
        try:
            yield
        except Exception as error:
            error.add_note(f"{self!r} was reading the item with the key {key}.")
            raise

    def shared(self, comparison: Comparison) -> dict[Key, Shared]:
        """As the last run noted them, so that no request splits a text."""
        if comparison.for_staff or all(map(_may_be_named, (comparison.own, comparison.others))):
            return dict(comparison.stored)
        return {key: Shared(shared.total) for key, shared in comparison.stored.items()}

    def sentence(self, shared: Shared) -> str:
        if not shared.names:
            return ""
        text = ngettext("Shared word: %(names)s.", "Shared words: %(names)s.", len(shared.names))
        return text % {"names": listed(shared.names)}


def _may_be_named(side: Side) -> bool:
    paths = (fields_along(side.recommender.model, lookup) for lookup in side.feature.lookups)
    return side.feature.named and not any(_is_private(field) for path in paths for field in path)


def _is_private(field: Any) -> bool:
    """Whether a relation leads to users, to what they own, or to items that may be hidden."""
    if not field.is_relation or is_same_object(field):
        return False
    model, user_model = field.related_model, get_user_model()
    relations = [f.related_model for f in model._meta.fields if f.is_relation]
    is_owned = root_model(user_model) in map(root_model, relations)
    return is_owned or root_model(model) in map(root_model, [user_model, *registered_models()])


def text_of(value: Any) -> str:
    """A field's text or HTML, without the keys and ids that structure it."""
    if hasattr(value, "stream_block"):
        # Wagtail's StreamField, whose str() would render templates and fetch embeds.
        value = value.stream_block.get_searchable_content(value)
    if not isinstance(value, list | dict):
        return str(value)
    texts, waiting = [], [value]  # No recursion, since JSON may nest deeper than Python's stack.
    while waiting:
        value = waiting.pop()
        if isinstance(value, str):
            texts.append(value)
        elif isinstance(value, list):
            waiting += reversed(value)
        elif isinstance(value, dict):  # Sorted, since databases order keys differently.
            waiting += [value[key] for key in sorted(value, reverse=True)]
    return "\n\n".join(texts)

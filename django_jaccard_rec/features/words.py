"""The words of text fields as a feature."""

from collections.abc import Iterable
from typing import TYPE_CHECKING, Any

from django.contrib.auth import get_user_model
from django.db.models import Model
from django.utils.translation import gettext_lazy, ngettext

from django_jaccard_rec.db.aggregates import by_key
from django_jaccard_rec.db.keys import Key, root_model
from django_jaccard_rec.db.paths import fields_along, is_same_object
from django_jaccard_rec.features.base import Comparison, Problems, Shared, Side, Terms, listed
from django_jaccard_rec.features.fields import FieldFeature, FieldValue
from django_jaccard_rec.registry import registered_models

if TYPE_CHECKING:
    from django_jaccard_rec.recommenders import Recommender
    from django_jaccard_rec.text.stemming import WordSplitter


class Words(FieldFeature):
    """The words of text or HTML fields. A term is a stem."""

    kind = "words"
    label = gettext_lazy("Words")  # type: ignore[assignment]

    def __init__(
        self,
        *fields: str,
        weight: float = 1.0,
        language: str | None = "auto",
        min_length: int = 2,
        named: bool = True,
    ) -> None:
        super().__init__(*fields, weight=weight)
        self.language = language
        self.min_length = min_length
        self.named = named

    def problems(self, model: type[Model]) -> Problems:
        yield from (found := list(super().problems(model)))
        for lookup in () if found else self.lookups:
            fields = fields_along(model, lookup)
            if len(fields) == lookup.count("__") + 1 and fields[-1].is_relation:
                hint = f'Name one of its text fields, "{lookup}__...", or use Values("{lookup}").'
                yield 6, f"{self!r} names the relation {lookup!r}, which has no words.", hint
        if not (isinstance(self.min_length, int) and self.min_length >= 1):
            yield 6, f"min_length of {self!r} must be 1 or more.", "The default is 2."

    def slow_problems(self, model: type[Model]) -> Problems:
        if self.language not in (None, "auto"):
            from django_jaccard_rec.text.stemming import is_supported

            if not (isinstance(self.language, str) and is_supported(self.language)):
                hint = 'Use a code such as "en" or "ru", or None for no stemming and no stop words.'
                yield 6, f"The language of {self!r} is not known.", hint

    def splitter(self) -> "WordSplitter":
        # Its libraries are loaded only by processes that split words.
        from django_jaccard_rec.text.stemming import splitter_for

        return splitter_for(self.language, self.min_length)

    def terms(self, recommender: "Recommender", values: Iterable[FieldValue]) -> Terms:
        texts = by_key((key, (position, text_of(value))) for key, position, value in values)
        splitter, limit = self.splitter(), recommender.scoring.max_words
        return {
            key: stems
            for key, fields in texts.items()
            # Sorted, since rows of a to-many path come in no fixed order.
            if (stems := splitter.stems([text for _, text in sorted(fields)], limit))
        }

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
    if isinstance(value, str):
        return value
    if hasattr(value, "stream_block"):
        # Wagtail's StreamField, whose str() would render templates and fetch embeds.
        value = value.stream_block.get_searchable_content(value)
    if isinstance(value, dict):
        value = [value[key] for key in sorted(value)]  # Databases order keys differently.
    if isinstance(value, list):
        return "\n".join(text_of(each) for each in value if isinstance(each, str | list | dict))
    return str(value)

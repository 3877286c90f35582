"""The sets of terms that items are compared by."""

from abc import ABC, abstractmethod
from collections.abc import Hashable, Iterable, Mapping, Sequence
from typing import TYPE_CHECKING, Any

from django.contrib.auth import get_user_model
from django.db.models import F, Model, QuerySet

from django_jaccard_rec.db.aggregates import by_key, integers_by_key
from django_jaccard_rec.db.keys import INTEGER, Key, KeyIn, key_kind
from django_jaccard_rec.models import Tag, TaggedItem
from django_jaccard_rec.text.folding import fold

if TYPE_CHECKING:
    from django_jaccard_rec.recommenders import Recommender
    from django_jaccard_rec.text.stemming import WordSplitter

__all__ = ["Fans", "Tags", "Values", "Words"]

Terms = Mapping[Key, Sequence[Hashable]]


class Feature(ABC):
    kind: str
    lookups: tuple[str, ...] = ()

    def __init__(self, *, weight: float = 1.0) -> None:
        self.weight = weight

    def __repr__(self) -> str:
        options = [f"{name}={value!r}" for name, value in vars(self).items() if name != "lookups"]
        return f"{type(self).__name__}({', '.join([*map(repr, self.lookups), *options])})"

    def table(self, recommender: "Recommender") -> type[Model]:
        """The model that `read` queries, for routers."""
        return recommender.model

    def is_unused(self, recommender: "Recommender", using: str) -> bool:
        """Whether one query shows that no item has a term."""
        return False

    @abstractmethod
    def read(self, recommender: "Recommender", keys: Sequence[Key], using: str | None) -> Terms:
        """The terms of those of the given items that have any. A term may repeat."""


class LinkFeature(Feature):
    """Terms that are the keys of what a table links the item to."""

    column: str

    @abstractmethod
    def links(self, recommender: "Recommender") -> QuerySet[Any]:
        """Rows with `item_key` and `column`."""

    def linked_model(self) -> type[Model]:
        return get_user_model()

    def table(self, recommender: "Recommender") -> type[Model]:
        return self.links(recommender).model

    def is_unused(self, recommender: "Recommender", using: str) -> bool:
        return not self.links(recommender).using(using).exists()

    def read(self, recommender: "Recommender", keys: Sequence[Key], using: str | None) -> Terms:
        links = self.links(recommender).using(using).filter(KeyIn("item_key", keys))
        links = links.annotate(item_key=F("item_key"))
        if key_kind(self.linked_model()) is INTEGER:
            return integers_by_key(links, "item_key", self.column)
        return by_key(links.values_list("item_key", self.column))


class Tags(LinkFeature):
    """This app's tags. A term is a tag's id."""

    kind = "tags"
    column = "tag_id"

    def links(self, recommender: "Recommender") -> QuerySet[Any]:
        return TaggedItem.objects.of_model(recommender.model)

    def linked_model(self) -> type[Model]:
        return Tag


class Fans(LinkFeature):
    """The users who have the item as a favourite. A term is a user's key."""

    kind = "fans"
    column = "user_key"

    def links(self, recommender: "Recommender") -> QuerySet[Any]:
        return recommender.favourite_rows()


class FieldFeature(Feature):
    """Terms drawn from the values at the end of ORM paths."""

    def __init__(self, *lookups: str, weight: float = 1.0) -> None:
        super().__init__(weight=weight)
        self.lookups = lookups

    def values(
        self, model: type[Model], keys: Sequence[Key], using: str | None
    ) -> Iterable[tuple[Key, int, Any]]:
        """(item key, position of the lookup, value). Joining lookups would multiply their rows."""
        items: QuerySet[Any] = model._base_manager.using(using).filter(KeyIn("pk", keys))
        for position, lookup in enumerate(self.lookups):
            for key, value in items.order_by().values_list("pk", lookup):
                if value is not None:
                    yield key, position, value

    def read(self, recommender: "Recommender", keys: Sequence[Key], using: str | None) -> Terms:
        return self.terms(recommender, self.values(recommender.model, keys, using))

    @abstractmethod
    def terms(self, recommender: "Recommender", values: Iterable[tuple[Key, int, Any]]) -> Terms:
        """Turn what `values` gives into each item's terms."""


class Values(FieldFeature):
    """Whatever ORM paths lead to. A term is (position of the lookup, folded text of the value)."""

    kind = "values"

    def terms(self, recommender: "Recommender", values: Iterable[tuple[Key, int, Any]]) -> Terms:
        return by_key(
            (key, (position, text))
            for key, position, value in values
            for member in (value if isinstance(value, list) else [value])
            if member is not None and (text := fold(str(member)))
        )


class Words(FieldFeature):
    """The words of text or HTML fields. A term is a stem."""

    kind = "words"

    def __init__(
        self, *fields: str, weight: float = 1.0, language: str | None = "auto", min_length: int = 2
    ) -> None:
        super().__init__(*fields, weight=weight)
        self.language = language
        self.min_length = min_length

    def splitter(self) -> "WordSplitter":
        # Its libraries are loaded only by processes that split words.
        from django_jaccard_rec.text.stemming import splitter_for

        return splitter_for(self.language, self.min_length)

    def terms(self, recommender: "Recommender", values: Iterable[tuple[Key, int, Any]]) -> Terms:
        texts = by_key((key, (position, text_of(value))) for key, position, value in values)
        splitter, limit = self.splitter(), recommender.scoring.max_words
        return {
            key: stems
            for key, fields in texts.items()
            # Sorted, since rows of a to-many path come in no fixed order.
            if (stems := splitter.stems([text for _, text in sorted(fields)], limit))
        }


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


def counterparts(source: "Recommender", target: "Recommender") -> list[Feature | None]:
    """For each feature of `source`, the one of `target` that it is compared with, if any.

    The first `Words` meets the first `Words`, the second the second, and so on for each kind.
    """
    unmatched = list(target.features)
    matches: list[Feature | None] = []
    for feature in source.features:
        match = next((other for other in unmatched if other.kind == feature.kind), None)
        if match is not None:
            unmatched.remove(match)
        matches.append(match)
    return matches

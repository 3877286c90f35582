"""The sets of terms that items are compared by."""

from abc import ABC, abstractmethod
from collections.abc import Hashable, Iterable, Sequence
from itertools import repeat
from typing import TYPE_CHECKING, Any

from django.db.models import Model, QuerySet

from django_jaccard_rec.folding import fold
from django_jaccard_rec.keys import Key, KeyIn, key_kind
from django_jaccard_rec.models import TaggedItem
from django_jaccard_rec.models.links import Link

if TYPE_CHECKING:
    from django_jaccard_rec.recommenders import Recommender
    from django_jaccard_rec.words import WordSplitter

__all__ = ["Fans", "Tags", "Values", "Words"]

Pairs = list[tuple[Key, Hashable]]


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

    @abstractmethod
    def read(self, recommender: "Recommender", keys: Sequence[Key], using: str | None) -> Pairs:
        """(item key, term) for every term of the given items. Pairs may repeat."""


class LinkFeature(Feature):
    """Terms that are one column of one of this app's link tables."""

    link: type[Link]
    column: str

    def table(self, recommender: "Recommender") -> type[Model]:
        return self.link

    def read(self, recommender: "Recommender", keys: Sequence[Key], using: str | None) -> Pairs:
        links = self.link.objects.using(using).of_model(recommender.model)
        links = links.filter(KeyIn("item_key", keys))
        return list(links.values_list(key_kind(recommender.model).column, self.column))


class Tags(LinkFeature):
    """This app's tags. A term is a tag's id."""

    kind = "tags"
    link = TaggedItem
    column = "tag_id"


class Fans(Feature):
    """The users who have the item as a favourite. A term is a user's key."""

    kind = "fans"

    def table(self, recommender: "Recommender") -> type[Model]:
        return recommender.favourite_rows().model

    def read(self, recommender: "Recommender", keys: Sequence[Key], using: str | None) -> Pairs:
        rows = recommender.favourite_rows().using(using).filter(KeyIn("item_key", keys))
        return list(rows.values_list("item_key", "user_key"))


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

    def read(self, recommender: "Recommender", keys: Sequence[Key], using: str | None) -> Pairs:
        return self.terms(recommender, self.values(recommender.model, keys, using))

    @abstractmethod
    def terms(self, recommender: "Recommender", values: Iterable[tuple[Key, int, Any]]) -> Pairs:
        """Turn what `values` gives into (item key, term)."""


class Values(FieldFeature):
    """Whatever ORM paths lead to. A term is (position of the lookup, folded text of the value)."""

    kind = "values"

    def terms(self, recommender: "Recommender", values: Iterable[tuple[Key, int, Any]]) -> Pairs:
        return [
            (key, (position, text))
            for key, position, value in values
            for member in (value if isinstance(value, list) else [value])
            if member is not None and (text := fold(str(member)))
        ]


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
        from django_jaccard_rec.words import splitter_for

        return splitter_for(self.language, self.min_length)

    def terms(self, recommender: "Recommender", values: Iterable[tuple[Key, int, Any]]) -> Pairs:
        texts: dict[Key, list[tuple[int, str]]] = {}
        for key, position, value in values:
            texts.setdefault(key, []).append((position, text_of(value)))
        splitter, limit = self.splitter(), recommender.scoring.max_words
        pairs: Pairs = []
        for key, fields in texts.items():
            # Sorted, since rows of a to-many path come in no fixed order.
            stems = splitter.stems([text for _, text in sorted(fields)], limit)
            pairs.extend(zip(repeat(key), stems))
        return pairs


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

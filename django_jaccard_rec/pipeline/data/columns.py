"""Each item's terms, feature by feature, read once and then kept up to date item by item."""

from collections.abc import Callable, Sequence
from itertools import batched, chain
from typing import NamedTuple

import numpy as np
from django.db import router
from django.db.models import F, Model, Q

from django_jaccard_rec.db.columns import columns_as_text
from django_jaccard_rec.db.keys import INTEGER, Key, KeyIn, key_kind
from django_jaccard_rec.engine.ranking import NOBODY
from django_jaccard_rec.engine.sets import Array, Sets
from django_jaccard_rec.features import Feature, Tags, Words
from django_jaccard_rec.features.base import Terms
from django_jaccard_rec.pipeline.data.numbering import KeyRows, Vocabulary
from django_jaccard_rec.pipeline.data.text_column import TextColumn
from django_jaccard_rec.recommenders import Recommender

# Short queries, since on SQLite a read holds up the site's writes.
ITEMS_PER_QUERY = 5000


class Update(NamedTuple):
    """A step from one set of items to the next."""

    recommender: Recommender
    items: KeyRows
    moved: Array  # Each old row's new one, or NOBODY if it has left or is to be read again.
    unread: list[Key]
    threads: int
    advance: Callable[[int], None]  # Takes a number of items read, for the progress bar.


class Column:
    """Each item's terms for one feature."""

    def __init__(self, feature: Feature, vocabulary: Vocabulary | None = None) -> None:
        self.feature = feature
        self.vocabulary = Vocabulary() if vocabulary is None else vocabulary
        self.sets = Sets.empty(0)
        self._moved = np.empty(0, np.int32)
        self._pending: list[tuple[Array, Array]] = []

    def carry_over(self, moved: Array) -> None:
        """Start an update. `moved` gives each old row's new one, or NOBODY to drop its terms."""
        self._moved, self._pending = moved, [(moved[:0], moved[:0])]

    def read(
        self, recommender: Recommender, keys: Sequence[Key], using: str, items: KeyRows
    ) -> None:
        self.add(self.feature.read(recommender, keys, using), items)

    def read_unsaved(self, recommender: Recommender, obj: Model, tags: Sequence[str]) -> None:
        self.add({0: self.feature.read_unsaved(recommender, obj, tags)}, KeyRows([0]))

    def add(self, terms: Terms, items: KeyRows) -> None:
        rows = np.fromiter(map(items.rows_by_key(terms).__getitem__, terms), np.int32)
        rows = rows.repeat(np.fromiter(map(len, terms.values()), np.intp))
        self._pending.append((rows, self.vocabulary.numbers(chain.from_iterable(terms.values()))))

    def finish(self, item_count: int) -> None:
        rows, terms = map(np.concatenate, zip(*self._pending, strict=True))
        sets, stayed = (
            Sets.from_pairs(rows, terms, item_count),
            np.flatnonzero(self._moved != NOBODY),
        )
        if len(stayed):
            sources = self.sets.row_count + np.arange(item_count)
            sources[self._moved[stayed]] = stayed
            sets = Sets.stacked([self.sets, sets]).take(sources)
        self.sets, self._moved, self._pending = sets, np.empty(0, np.int32), []

    def terms(self) -> Sets:
        return self.sets

    def hashes(self) -> Array:
        return self.sets.sums(self.vocabulary.codes())

    def below(self, upper: Column) -> Sets:
        """The terms of another column's items and then of these, numbered alike."""
        numbers = Vocabulary(upper.vocabulary).numbers(self.vocabulary)
        return Sets.stacked([upper.sets, Sets(self.sets.starts, numbers[self.sets.members])])


class TagColumn(Column):
    """Reads the tags of items with integer keys as two columns of numbers, twice as quickly."""

    feature: Tags

    def read(
        self, recommender: Recommender, keys: Sequence[Key], using: str, items: KeyRows
    ) -> None:
        texts = None
        if key_kind(recommender.model) is INTEGER:
            links = self.feature.links(recommender, using).filter(_at_least(keys))
            texts = columns_as_text(links, [F("item_key"), F("tag_id")])
        if texts is None:
            super().read(recommender, keys, using, items)
            return
        linked, tags = (np.fromstring(text, np.int64, sep=",") for text in texts)
        asked = np.array(keys, np.int64)
        places = asked[:-1].searchsorted(linked)
        wanted = asked[places] == linked
        terms = self.vocabulary.numbers(tags[wanted].tolist())
        self._pending.append((items.rows(keys)[places[wanted]], terms))


def _at_least(keys: Sequence[int]) -> Q | KeyIn:
    """The links of these ascending keys. A range with few gaps is read sooner than a list."""
    first, last = int(keys[0]), int(keys[-1])
    is_dense = last - first < 2 * len(keys)
    return Q(item_key__range=(first, last)) if is_dense else KeyIn("item_key", keys)


def make_column(feature: Feature) -> Column | TextColumn:
    if isinstance(feature, Words):
        return TextColumn(feature)
    # A subclass may read in its own way.
    return TagColumn(feature) if type(feature) is Tags else Column(feature)


def update_columns(columns: Sequence[Column | TextColumn], update: Update) -> None:
    recommender, sources = update.recommender, {}
    for column in columns:
        column.carry_over(update.moved)
        using = router.db_for_write(column.feature.table(recommender))
        # Asking first saves nothing where one query reads all the items.
        if len(update.unread) <= ITEMS_PER_QUERY or not column.feature.is_unused(
            recommender, using
        ):
            sources[column] = using
    for batch in map(list, batched(update.unread, ITEMS_PER_QUERY)):
        for column, using in sources.items():
            column.read(recommender, batch, using, update.items)
        update.advance(len(batch))
    for column in columns:
        column.finish(len(update.items))

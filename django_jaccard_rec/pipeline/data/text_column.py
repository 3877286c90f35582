"""Each item's words for one feature. Which of them count depends on all the other items."""

from collections.abc import Sequence
from operator import itemgetter

import numpy as np
from django.db.models import Model

from django_jaccard_rec.db.keys import Key
from django_jaccard_rec.engine.ranking import NOBODY
from django_jaccard_rec.engine.revising import TermChooser
from django_jaccard_rec.engine.sets import Array, Sets, starts_for
from django_jaccard_rec.engine.streams import Texts, hash_tokens, tokens_of
from django_jaccard_rec.features.words import Text, Words
from django_jaccard_rec.pipeline.data.numbering import KeyRows
from django_jaccard_rec.recommenders import Recommender

# Lazy, so that a site without `Words` does not load the text libraries.
lazy from django_jaccard_rec.pipeline.data.texts import Lexicon


class TextColumn:
    """Used as a `Column` is."""

    def __init__(self, feature: Words) -> None:
        self.feature = feature
        self.lexicon = Lexicon(feature)
        self.tokens = Sets.empty(0)
        self.chooser = TermChooser()
        self._hashes = np.empty(0, np.uint64)
        self._pending: list[tuple[Array, Sets]] = []  # Texts, and the row of each.

    def carry_over(self, moved: Array) -> None:
        self._pending = [(moved, self.tokens)]

    def read(
        self, recommender: Recommender, keys: Sequence[Key], using: str, items: KeyRows
    ) -> None:
        texts = self.feature.texts(recommender, keys, using)
        self._add(texts, items.rows(list(map(itemgetter(0), texts))))

    def read_unsaved(self, recommender: Recommender, obj: Model, tags: Sequence[str]) -> None:
        texts = self.feature.unsaved_texts(recommender, obj)
        self._add(texts, np.zeros(len(texts), np.int32))

    def _add(self, texts: Sequence[Text], rows: Array) -> None:
        words = Sets(*self.lexicon.split(texts))
        self._pending.append((rows, tokens_of(words, self.lexicon.stems)))

    def finish(self, item_count: int) -> None:
        rows = np.concatenate([rows for rows, _ in self._pending])
        texts, self._pending = Sets.stacked([texts for _, texts in self._pending]), []
        if (np.diff(rows, prepend=0) < 0).any():
            order = rows.argsort(kind="stable")[np.count_nonzero(rows == NOBODY) :]
            rows, texts = rows[order], texts.take(order)
        firsts = starts_for(np.bincount(rows, minlength=item_count))
        self.tokens = Sets(texts.starts[firsts], texts.members)
        # Spellings count too, since reasons quote them.
        spellings = self.lexicon.spelling_codes.astype(np.uint64)
        stems = np.append(self.lexicon.codes, np.uint64(0))[self.lexicon.stems.clip(-1)]
        self._hashes = hash_tokens(self.tokens, stems + (spellings << np.uint64(1)))

    def terms(self) -> Texts:
        return Texts(self.tokens, self.lexicon.stems, self.lexicon.spellings)

    def hashes(self) -> Array:
        return self._hashes

    def below(self, upper: TextColumn) -> Texts:
        """The texts of another column's items and then of these, with stems numbered alike."""
        theirs, own = upper.terms(), self.terms()
        codes = np.concatenate([upper.lexicon.codes, self.lexicon.codes])
        numbers = np.append(np.unique(codes, return_inverse=True)[1], NOBODY).astype(np.int32)
        own_stems = np.where(own.stems < 0, NOBODY, own.stems + len(upper.lexicon.codes))
        moved = Sets(own.tokens.starts, own.tokens.members + 2 * len(theirs.stems))
        return Texts(
            Sets.stacked([theirs.tokens, moved]),
            numbers[np.concatenate([theirs.stems.clip(NOBODY), own_stems])],
            [*theirs.spellings, *own.spellings],
        )

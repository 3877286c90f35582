"""Splitting the scores of one item's or user's list into parts, with what is shared."""

from collections.abc import Sequence
from functools import partial
from typing import Any

from django.db.models import Model

from django_jaccard_rec.db.keys import Key, key_of
from django_jaccard_rec.explanations.because import because_of, has_readers
from django_jaccard_rec.explanations.results import Explanation, Part
from django_jaccard_rec.features.base import Comparison, Shared, Side, counterparts
from django_jaccard_rec.models import ListKind
from django_jaccard_rec.models.list_format import Entries
from django_jaccard_rec.reading.instances import Ranking, Source
from django_jaccard_rec.reading.stored import OwnedList, item_lists, user_list
from django_jaccard_rec.recommenders import Recommender
from django_jaccard_rec.recommenders.arguments import (
    is_personal,
    recommender_of,
    target_of,
)
from django_jaccard_rec.recommenders.visibility import hidden_keys
from django_jaccard_rec.registry import recommender_for

_PERSONAL_PARTS = ("similar_users", "favourites", "popularity")


class Subject:
    """The item or user whose list is being explained."""

    def __init__(
        self, source: Any, model: type[Model] | str | None, as_item: bool, name: str
    ) -> None:
        self.source = source
        self.personal = is_personal(source, as_item)
        if self.personal:
            if model is None:
                raise TypeError("Name the model of the user's recommendations, as in model=Post.")
            self.recommender = self.target = recommender_for(model, name)
        else:
            self.recommender = recommender_of(source, name)
            self.target = target_of(self.recommender, model)

    def stored(self) -> OwnedList:
        model, key = self.recommender.model, key_of(self.source)
        if self.personal:
            return user_list(self.recommender, ListKind.RECOMMENDED, model, key)
        return item_lists(self.recommender, self.target.model, [key])[key]

    def explanations(
        self, ranking: Ranking, owned: OwnedList | None = None
    ) -> dict[Key, Explanation]:
        made = partial(Explanation, verb=self.target.fans.verb, of_readers=has_readers(self.target))
        found = {key: made(source=s.value) for key, (s, _) in ranking.items()}
        scored = [key for key, (_, score) in ranking.items() if score]
        if not scored:
            return found
        entries = (owned or self.stored()).entries
        positions = {key: position for position, key in enumerate(entries.keys)}
        because = because_of(self.target, self.source, scored) if self.personal else {}
        shared = [] if self.personal else self._shared(scored, entries, owned is not None)
        for key in scored:
            source, score = ranking[key]
            position = positions.get(key)
            # A run may have replaced the list since the ranking was read.
            is_stored = position is not None and entries.scores[position] == score
            scores = entries.parts(positions[key]) if is_stored else []
            if self.personal:
                parts = _personal_parts(scores or [0.0, score])
            else:
                terms = [each.get(key, Shared()) for each in shared]
                rest = "indirect" if source is Source.INDIRECT else "earlier"
                parts = _feature_parts(
                    self.recommender, Part(kind=rest, score=score), scores, terms
                )
            found[key] = made(
                source=source.value,
                score=score,
                parts=parts,
                because=tuple(because.get(key, ())),
            )
        return found

    def _shared(
        self, keys: Sequence[Key], entries: Entries, for_staff: bool
    ) -> list[dict[Key, Shared]]:
        own, target = self.recommender, self.target
        shared: list[dict[Key, Shared]] = []
        places = {key: place for place, key in enumerate(entries.keys) if key in keys}
        noted = {key: entries.shared_words(place) for key, place in places.items()}
        parts = [entries.parts(place) for place in places.values()]
        # A feature that added nothing to any score is no reason, and so is not worth its queries.
        may_skip = not for_staff and [*map(len, parts)] == [len(own.features)] * len(keys)
        pairs = zip(own.features, counterparts(own, target), strict=True)
        for at, (feature, other) in enumerate(pairs):
            if other is None or (may_skip and not any(each[at] for each in parts)):
                shared.append({})
                continue
            sides = Side(own, feature, [key_of(self.source)]), Side(target, other, keys)
            stored = {key: Shared(*each[at]) for key, each in noted.items() if at in each}
            shared.append(feature.shared(Comparison(*sides, stored, for_staff, hidden_keys)))
        return shared


def _personal_parts(scores: Sequence[float]) -> tuple[Part, ...]:
    pairs = zip(_PERSONAL_PARTS, scores, strict=False)
    return tuple(Part(kind=kind, score=score) for kind, score in pairs)


def _feature_parts(
    recommender: Recommender, whole: Part, scores: Sequence[float], shared: Sequence[Shared]
) -> tuple[Part, ...]:
    """`whole` holds the score if the stored list does not split it by these features."""
    features = recommender.features
    is_current = len(scores) == len(features)
    parts = tuple(
        Part(
            kind=feature.kind,
            score=scores[position] if is_current else 0.0,
            lookups=tuple(feature.lookups),
            feature=feature,
            count=terms.total,
            shared=terms.names,
        )
        for position, (feature, terms) in enumerate(zip(features, shared, strict=True))
    )
    return parts if is_current else (*parts, whole)

"""How much each term of each feature weighs, so that no site has to balance its features."""

from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

import numpy as np

from django_jaccard_rec.engine.index import Part, on_grid
from django_jaccard_rec.engine.population import Population, rareness
from django_jaccard_rec.engine.sets import Array, Sets
from django_jaccard_rec.engine.streams import Texts
from django_jaccard_rec.engine.texts import TextTerms, choose_terms
from django_jaccard_rec.scoring import Scoring


class FeatureTerms(NamedTuple):
    weight: float
    terms: Sets | Texts  # Each item's.
    boost: float = 1.0  # More weight for sets, as far as `term_budget` allows.
    choose: Callable[[Texts, Population, Scoring], TextTerms] = choose_terms


class Weighed(NamedTuple):
    parts: list[Part]
    unshared: Array  # By item: the weight of its terms that no part holds, as no other has them.
    texts: dict[int, TextTerms]  # By feature.


def weigh(features: Sequence[FeatureTerms], population: Population, scoring: Scoring) -> Weighed:
    texts = {
        number: choose(terms, population, scoring)
        for number, (_, terms, _, choose) in enumerate(features)
        if isinstance(terms, Texts)
    }
    # All texts are scaled alike, so a title stays a few more words beside its body.
    text_scale = _scale(scoring.word_budget, sum(text.mass() for text in texts.values()))
    lone = rareness(np.ones(1), population.sizes)
    parts: list[Part] = []
    unshared = np.zeros(len(population.partitions))
    for number, (weight, terms, boost, _) in enumerate(features):
        rarity = scoring.rarity
        if isinstance(terms, Texts):
            weight *= text_scale
            rarity = scoring.long_text_rarity if texts[number].is_long else rarity
            weights = weight * texts[number].rareness ** rarity
            parts += _text_parts(texts[number], number, weights, scoring)
            left_out = texts[number].unshared
        else:
            mean_length = len(terms.members) / (terms.filled or 1)
            weight *= boost * _scale(scoring.term_budget, boost * mean_length)
            sets = population.scoped(terms)
            holders, examples = population.holders(sets)
            if not scoring.count_unshared:
                sets = sets.keep((holders > 1)[sets.members])
            weights = weight * rareness(holders, population.size_around(examples)) ** rarity
            parts.append(Part(sets, weights, feature=number))
            left_out = terms.lengths() - sets.lengths()
        if not scoring.count_unshared:
            unshared += left_out * on_grid(weight * lone**rarity)[population.partitions]
    return Weighed(parts, unshared, texts)


def _scale(budget: int | None, amount: float) -> float:
    return budget / amount if budget and amount > budget else 1.0


def _text_parts(text: TextTerms, number: int, weights: Array, scoring: Scoring) -> Iterator[Part]:
    counted = text.counted()
    if not text.is_long:
        yield Part(counted.sets, weights, feature=number)
        return
    # Common terms count once, which lets the search find their holders through pairs.
    common = Sets.empty(counted.sets.row_count)
    if scoring.common_above and scoring.max_common_terms:
        is_common = np.bincount(counted.sets.members) > scoring.common_above
        if is_common.any():
            wanted = is_common[counted.sets.members]
            common, counted = counted.sets.keep(wanted), counted.keep(~wanted)
    terms, members = np.unique(common.members, return_inverse=True)
    yield Part(Sets(common.starts, members.astype(np.int32)), weights[terms], feature=number)
    yield Part(counted.sets, weights, counted.values, number)

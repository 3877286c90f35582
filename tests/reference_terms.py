"""Each item's terms and their weights, as docs/scores.md gives them, by brute force."""

from collections import Counter
from itertools import pairwise
from math import log, log1p


def on_grid(weight):
    return max(round(weight * 2**20), 1) / 2**20


def invert(sets):
    inverted = {}
    for key, members in sets.items():
        for member in members:
            inverted.setdefault(member, set()).add(key)
    return inverted


class Census:
    """A term here is (partition, term)."""

    def __init__(self, partition_of, group_of):
        self.partition_of, self.group_of = partition_of, group_of
        self.sizes = Counter(partition_of.values())

    def holders(self, terms_of):
        return {
            term: len({self.group_of[item] for item in items})
            for term, items in invert(terms_of).items()
        }

    def rareness(self, partition, holders):
        return log1p(self.sizes[partition] / holders)


def weighed(features, partition_of, group_of, scoring):
    """{item: {term: value}}, {term: weight}, and {item: weight of the terms only it has}."""
    census, fewest = Census(partition_of, group_of), 1 if scoring.count_unshared else 2
    chosen, text_mass = [], 0
    for _, terms_of, *boosts in features:
        filled = [terms for terms in terms_of.values() if any(t is not None for t in terms)]
        if any(isinstance(terms, list) for terms in terms_of.values()):
            values, holders, lone, is_long = text_terms(terms_of, census, scoring, fewest)
            power = scoring.long_text_rarity if is_long else scoring.rarity
            squares = sum(value**2 for each in values.values() for value in each.values())
            text_mass += squares / max(len(filled), 1)
            chosen.append((once_if_common(values, scoring), holders, lone, None, power))
        else:
            sets = {item: {(partition_of[item], t) for t in ts} for item, ts in terms_of.items()}
            holders = census.holders(sets)
            values = {item: {t: 1 for t in ts if holders[t] >= fewest} for item, ts in sets.items()}
            lone = {item: len(sets[item]) - len(values[item]) for item in sets}
            mean_length = sum(map(len, filled)) / max(len(filled), 1)
            (boost,) = boosts or [1]
            factor = boost * scale(scoring.term_budget, boost * mean_length)
            chosen.append((values, holders, lone, factor, scoring.rarity))

    vectors, weights, unshared = {item: {} for item in partition_of}, {}, Counter()
    for number, (values, holders, lone, factor, power) in enumerate(chosen):
        weight = features[number][0] * (factor or scale(scoring.word_budget, text_mass))
        for term, count in holders.items():
            rarity = census.rareness(term[0], count) ** power
            weights[number, term] = on_grid(weight * rarity)
        for item, own in values.items():
            vectors[item] |= {(number, term): value for term, value in own.items()}
            rarity = census.rareness(partition_of[item], 1) ** power
            unshared[item] += lone[item] * on_grid(weight * rarity)
    return vectors, weights, unshared


def scale(budget, amount):
    return budget / amount if budget and amount > budget else 1.0


def text_terms(texts, census, scoring, fewest):
    lengths = list(filter(None, (len(text) - text.count(None) for text in texts.values())))
    is_long = scoring.long_text and sum(lengths) > scoring.long_text * len(lengths)
    counts = {}
    for item, text in without_notices(texts, census, scoring.notice_share).items():
        counts[item] = found = Counter()
        for stem, following in pairwise([*text, None]):
            if stem is not None:
                found[census.partition_of[item], stem] += 1
                if is_long and following not in (None, stem):
                    found[census.partition_of[item], stem, following] += 1
    holders = census.holders(counts)

    def best(values, cost_of, limit):
        kept = set()
        merits = {t: int(16 * v * census.rareness(t[0], holders[t])) for t, v in values.items()}
        for term in sorted(values, key=lambda term: -merits[term]):
            limit -= cost_of(term)
            if limit >= 0:
                kept.add(term)
        return {term: value for term, value in values.items() if term in kept}

    values, lone = {}, {}
    for item, found in counts.items():
        own = {t: round(16 * (1 + log(n))) / 16 if is_long else 1 for t, n in found.items()}
        own = {term: value for term, value in own.items() if holders[term] >= fewest}
        lone[item] = sum(len(term) == 2 for term in found.keys() - own.keys())
        values[item] = best(own, lambda term: 1, scoring.max_words or len(own))
    if is_long and scoring.common_above and scoring.max_common_terms:
        most = scoring.common_above
        costs = {t: len(items) * (len(items) <= most) for t, items in invert(values).items()}
        values = {item: best(own, costs.get, 20 * most) for item, own in values.items()}
    return values, holders, lone, is_long


def once_if_common(values, scoring):
    most = scoring.max_common_terms and scoring.common_above
    common = {term for term, items in invert(values).items() if most and len(items) > most}
    return {item: own | dict.fromkeys(common & own.keys(), 1) for item, own in values.items()}


def without_notices(texts, census, share):
    passages = {}
    for item, text in texts.items():
        places = [place for place, stem in enumerate(text) if stem is not None]
        windows = [places[start : start + 6] for start in range(len(places) - 5)]
        passages[item] = [((census.partition_of[item], *(text[p] for p in w)), w) for w in windows]
    holders = census.holders({item: dict(each) for item, each in passages.items()})
    cleaned = {}
    for item, text in texts.items():
        fewest = share and max(5, share * census.sizes[census.partition_of[item]])
        gone = {p for key, w in passages[item] if share and holders[key] >= fewest for p in w}
        rest = [None if place in gone else stem for place, stem in enumerate(text)]
        cleaned[item] = rest if rest.count(None) < len(rest) else text
    return cleaned

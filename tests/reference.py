"""The arithmetic of docs/scores.md, by brute force."""

from collections import Counter
from itertools import product
from math import log1p


def on_grid(weight):
    return max(round(weight * 2**20), 1) / 2**20


def best(scores, length):
    ranked = sorted(scores.items(), key=lambda pair: (-pair[1], pair[0]))
    return [(key, score) for key, score in ranked if score > 0][:length]


def jaccard(a, b, weights, shrink=0.0, shared=None):
    common = sum(weights[term] for term in (a & b if shared is None else shared))
    size_a, size_b = (sum(weights[term] for term in each) for each in (a, b))
    return common / (size_a + shrink + size_b - common) if common else 0.0


def last(keys, limit):
    return set(sorted(keys)[-limit:] if limit else keys)


def invert(sets):
    inverted = {}
    for key, members in sets.items():
        for member in members:
            inverted.setdefault(member, set()).add(key)
    return inverted


def related(features, partition_of, scoring, length):
    """`features` is a list of (kind, weight, {item: terms})."""
    population = Counter(partition_of.values())
    sets, weights = {item: set() for item in partition_of}, {}
    for number, (kind, weight, terms_of) in enumerate(features):
        lengths = [len(terms) for terms in terms_of.values() if terms]
        if kind == "tags":
            weight *= scoring.tag_boost
        if scoring.term_budget and lengths:
            weight *= min(1, scoring.term_budget / (sum(lengths) / len(lengths)))
        for term, items in invert(terms_of).items():
            items = last(items, scoring.max_favourites if kind == "fans" else None)
            for partition, count in population.items():
                holders = [item for item in items if partition_of[item] == partition]
                if len(holders) > (0 if scoring.count_unshared else 1):
                    rarity = log1p(count / len(holders)) ** scoring.rarity
                    weights[number, term, partition] = on_grid(weight * rarity)
                    for item in holders:
                        sets[item].add((number, term, partition))
    held_by = {term: len(items) for term, items in invert(sets).items()}
    for terms, number in product(sets.values(), range(len(features))):
        counts = [held_by[term] for term in terms if term[0] == number]
        common = sorted(count for count in counts if count > scoring.common_above)
        if scoring.max_common_terms and len(common) > scoring.max_common_terms:
            most = common[scoring.max_common_terms - 1]
            terms -= {term for term in terms if term[0] == number and held_by[term] > most}
    totals = Counter()
    for item, terms in sets.items():
        totals[partition_of[item]] += sum(weights[term] for term in terms)
    lists = {}
    for item, own in sets.items():
        shrink = scoring.shrink * (totals[partition_of[item]] / population[partition_of[item]])
        scores = {b: jaccard(own, sets[b], weights, shrink) for b in sets if b != item}
        lists[item] = best(scores, length)
    return lists


def for_users(favourites, dismissals, partition_of, related_lists, scoring, length):
    """Similar users and recommendations, for every user with a favourite."""
    favourites = {user: items for user, items in favourites.items() if items}
    fans = {item: len(users) for item, users in invert(favourites).items()}
    weights = {item: on_grid(count**-scoring.favourite_rarity) for item, count in fans.items()}
    counted = {user: last(items, scoring.max_favourites) for user, items in favourites.items()}
    findable = invert({i: last(users, scoring.max_fans) for i, users in invert(counted).items()})
    sizes = [sum(weights[item] for item in items) for items in counted.values()]
    shrink = scoring.user_shrink * (sum(sizes) / len(sizes))
    similar, recommended = {}, {}
    for user, own in counted.items():
        closeness = {
            other: jaccard(own, theirs, weights, shrink, own & findable.get(other, set()))
            for other, theirs in counted.items()
            if other != user
        }
        similar[user] = best(closeness, length)
        partitions = {partition_of[item] for item in favourites[user]}
        allowed = {item for item, partition in partition_of.items() if partition in partitions}
        allowed -= favourites[user] | dismissals.get(user, set())

        votes, alike = Counter(), Counter()
        for other, score in best(closeness, scoring.neighbours):
            for item in counted[other] & allowed:
                votes[item] += (
                    score**scoring.vote_power * len(counted[other]) ** -scoring.neighbour_damping
                )
        for item in votes:
            votes[item] *= fans[item] ** -scoring.popularity_damping
        scores = votes
        if scoring.likeness:
            for favourite in sorted(own):
                total = sum(score**2 for _, score in related_lists[favourite])
                for item, score in related_lists[favourite]:
                    if item in allowed:
                        appeal = (
                            fans.get(item, 1) / fans[favourite]
                        ) ** scoring.likeness_popularity
                        alike[item] += appeal * score**2 / total
            most_votes, most_alike = (max(each.values(), default=1) for each in (votes, alike))
            scores = {
                item: (votes[item] / most_votes + scoring.likeness * alike[item] / most_alike)
                / (1 + scoring.likeness)
                for item in {*votes, *alike}
            }
        recommended[user] = best({i: round(score, 12) for i, score in scores.items()}, length)
    return similar, recommended


def assert_same(found, expected):
    """The same owners, entries and order of ties; scores to the last decimal kept."""
    assert {owner: [key for key, _ in entries] for owner, entries in found.items()} == {
        owner: [key for key, _ in entries] for owner, entries in expected.items()
    }
    for owner, entries in found.items():
        for (_, score), (_, wanted) in zip(entries, expected[owner], strict=True):
            assert abs(score - wanted) < 2e-12

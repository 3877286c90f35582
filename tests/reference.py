"""The arithmetic of docs/scores.md, by brute force."""

from collections import Counter
from math import inf

from tests.reference_terms import invert, on_grid, weighed


def best(scores, length):
    ranked = sorted(scores.items(), key=lambda pair: (-pair[1], pair[0]))
    return [(key, score) for key, score in ranked if score > 0][:length]


def jaccard(a, b, weights, shrink=0.0, shared=None):
    common = sum(weights[term] for term in (a & b if shared is None else shared))
    size_a, size_b = (sum(weights[term] for term in each) for each in (a, b))
    return common / (size_a + shrink + size_b - common) if common else 0.0


def last(keys, limit):
    return set(sorted(keys)[-limit:] if limit else keys)


def related(features, partition_of, scoring, length, group_of=None, date_of=None, findable=None):
    """`features` is a list of (weight, {item: terms}).

    Terms are a set, or for a text a list of stems with `None` where no phrase continues.
    """
    group_of = {item: (group_of or {}).get(item) or ("alone", item) for item in partition_of}
    lists = {}
    vectors, weights, unshared = weighed(features, partition_of, group_of, scoring)
    found = Reach(vectors, scoring, findable)
    sizes = {item: shared(own, own, weights) for item, own in vectors.items()}
    by_date = date_of if date_of and scoring.nearest_ties else {}
    order = sorted(partition_of, key=lambda item: (_last_if_none(by_date.get(item)), item))
    position = {item: place for place, item in enumerate(order)}

    def closeness(a, b):
        if date_of is None:
            return 1.0
        bonus, dates = 0.0, (date_of[a], date_of[b])
        if None not in dates:
            apart = abs(dates[0] / scoring.date_scale - dates[1] / scoring.date_scale)
            bonus = scoring.date_boost / (1 + apart)
        return (1 + bonus) / (1 + scoring.date_boost)

    for item, own in vectors.items():
        peers = [other for other in vectors if partition_of[other] == partition_of[item]]
        shrink = scoring.shrink * (sum(map(sizes.get, peers)) / len(peers))
        origin = position[item] if scoring.nearest_ties else 0
        rank = {other: (abs(position[other] - origin), position[other]) for other in peers}
        scores = {}
        for other in found.by(item, sorted(peers, key=lambda each: (sizes[each], rank[each]))):
            common = shared(own, vectors[other], weights)
            score = common / (sizes[item] + shrink + sizes[other] - common)
            scores[other] = score * closeness(item, other)
        whole = sizes[item] + unshared[item]
        copy = whole and whole / (whole + shrink + whole - whole) * closeness(item, item)
        entries, taken = [], {group_of[item]}
        for other in sorted(scores, key=lambda each: (-scores[each], rank[each])):
            if group_of[other] not in taken and scores[other] / copy >= scoring.min_score:
                entries.append((other, min(scores[other] / copy, 1.0)))
            taken.add(group_of[other])
        lists[item] = entries[:length]
    return lists


def _last_if_none(date):
    return inf if date is None else date


def shared(a, b, weights):
    return sum(weights[term] * a[term] * b[term] for term in a.keys() & b.keys())


class Reach:
    """The caps on common terms. Creating it takes from `vectors` the terms past the cap."""

    def __init__(self, vectors, scoring, findable):
        self.vectors, self.findable = vectors, vectors if findable is None else findable
        self.most = scoring.common_above if scoring.max_common_terms else None
        self.common = self._common()
        for vector in vectors.values():
            ranks = sorted({self.common[term] for term in vector if term in self.common})
            for term in [term for term in vector if term in self.common]:
                if ranks.index(self.common[term]) >= scoring.max_common_terms:
                    del vector[term]
        self.common = self._common()

    def _common(self):
        """Rarest first. Terms of one feature that the same items have are one term."""
        return {
            term: (len(items), term[0], tuple(sorted(items)))
            for term, items in invert(self.vectors).items()
            if self.most and len(items) > self.most
        }

    def by(self, item, peers):
        """Those of `peers`, given smallest first, that the item is compared with."""
        peers = [other for other in peers if other in self.findable]
        for other in peers:
            terms = self.vectors[item].keys() & self.vectors[other].keys()
            if terms - self.common.keys():
                yield other
            elif terms:
                rarest = sorted({self.common[term] for term in terms})[:2]
                holders = [each for each in peers if all(each in key[2] for key in rarest)]
                if other in holders[: self.most]:
                    yield other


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

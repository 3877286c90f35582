"""The arithmetic of docs/scores.md, by brute force."""

from math import inf

from tests.reference_terms import invert, weighed


def related(features, partition_of, scoring, length, group_of=None, date_of=None, findable=None):
    """`features` is a list of (weight, {item: terms}), with a boost third if there is one.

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


def assert_same(found, expected):
    """The same owners, entries and order of ties; scores to the last decimal kept."""
    assert {owner: [key for key, _ in entries] for owner, entries in found.items()} == {
        owner: [key for key, _ in entries] for owner, entries in expected.items()
    }
    for owner, entries in found.items():
        for (_, score), (_, wanted) in zip(entries, expected[owner], strict=True):
            assert abs(score - wanted) < 2e-12

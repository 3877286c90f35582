"""The arithmetic of users and of next items in docs/scores.md, by brute force.

A history is a list of (item, time in days), oldest first, and holds an item once.
"""

from collections import Counter
from math import floor, sqrt

from tests.reference_terms import on_grid


def best(scores, length):
    ranked = sorted(scores.items(), key=lambda pair: (-pair[1], pair[0]))
    return [(key, score) for key, score in ranked if score > 0][:length]


def holders_of(histories, scoring):
    counts = Counter(item for history in histories for item, _ in history)
    return {item: count for item, count in counts.items() if count >= scoring.min_people}


def faded(age, half_life):
    return max(0.5 ** (floor(age) / half_life), 2**-20)


def for_users(favourites, dismissals, partition_of, related_lists, scoring, length):
    """Similar users and recommendations, for every user with a history in `favourites`."""
    favourites = {user: history for user, history in favourites.items() if history}
    fans = holders_of(favourites.values(), scoring)
    capped = {
        user: dict(each[-(scoring.max_favourites or 0) :]) for user, each in favourites.items()
    }
    counted = {user: {i: t for i, t in own.items() if i in fans} for user, own in capped.items()}
    weights = {item: on_grid(count**-scoring.favourite_rarity) for item, count in fans.items()}
    sizes = {user: sum(map(weights.get, own)) for user, own in counted.items()}
    shrink = scoring.user_shrink * sum(sizes.values()) / max(sum(map(bool, sizes.values())), 1)
    newest = max((time for own in counted.values() for time in own.values()), default=0)

    def findable(item):
        dated = sorted((own[item], user) for user, own in counted.items() if item in own)
        return [user for _, user in dated[-(scoring.max_fans or 0) :]]

    def appeal(item):
        return fans.get(item, 1) ** scoring.likeness_popularity

    def share(item, owner):
        squares = {other: score**2 for other, score in related_lists[owner]}
        return squares[item] / sum(squares.values()) if item in squares else 0

    similar, recommended = {}, {}
    for user, own in capped.items():
        latest = max(own.values())
        fading = {i: faded(latest - t, max(scoring.half_life, 365)) for i, t in own.items()}
        asked = {item: on_grid(weights[item] * fading[item]) for item in counted[user]}
        shared = Counter()
        for item, weight in asked.items():
            shared.update({other: weight for other in findable(item) if other != user})
        size = sum(asked.values())
        closeness = {v: both / (size + shrink + sizes[v] - both) for v, both in shared.items()}
        similar[user] = best(closeness, length)

        partitions = {partition_of[item] for item, _ in favourites[user]}
        within = {item for item, partition in partition_of.items() if partition in partitions}
        allowed = within - {item for item, _ in favourites[user]} - dismissals.get(user, set())
        votes, alike = Counter(), Counter()
        for other, score in best(closeness, scoring.neighbours):
            for item in counted[other].keys() & allowed:
                votes[item] += (
                    score**scoring.vote_power
                    * len(counted[other]) ** -scoring.neighbour_damping
                    * fans[item] ** -scoring.popularity_damping
                    * faded(newest - counted[other][item], scoring.half_life)
                )
        pull = {
            favourite: fading[favourite]
            * fans.get(favourite, 1) ** -(scoring.likeness_rarity + scoring.likeness_popularity)
            for favourite in own
        }
        for item in allowed:
            alike[item] = appeal(item) * sum(pull[f] * share(item, f) for f in own)
        popular = Counter({item: fans.get(item, 0) for item in within})
        marks = [(1, votes), (scoring.likeness, alike), (scoring.popularity_prior, popular)]
        whole, scores = sum(weight for weight, _ in marks), votes
        if whole > 1:
            scores = {
                item: sum(w * each[item] / max(each.values()) for w, each in marks if each[item])
                / whole
                for item in allowed
            }
        scores = {item: round(score, 12) for item, score in scores.items()}
        if reverse := scoring.likeness * scoring.reverse_likeness:
            shortlist = dict(best(scores, 2 * length))
            back = {i: appeal(i) ** 2 * sum(pull[f] * share(f, i) for f in own) for i in shortlist}
            most = max(back.values(), default=0) or 1
            scores = {
                item: round((whole * score + reverse * back[item] / most) / (whole + reverse), 12)
                for item, score in shortlist.items()
            }
        recommended[user] = best(scores, length)
    return similar, recommended


def next_items(groups, partition_of, scoring):
    """For each item, its scores of other items and the number of groups behind them."""
    holders = holders_of(groups, scoring)
    groups = [[pair for pair in group if pair[0] in holders] for group in groups]
    groups = [group for group in groups if len(group) > 1]
    ends = [max(time for _, time in group) for group in groups]
    groups = [[item for item, _ in group][: scoring.max_group_size] for group in groups]
    steps, support = {}, {}
    for source in partition_of:
        own = [(items, end) for items, end in zip(groups, ends, strict=True) if source in items]
        counts, support[source] = Counter(), len(own)
        for items, end in own[-(scoring.max_fans or 0) :]:
            weight = len(items) ** -0.4 / (1 + 4 * sum(other > end for other in ends) / len(ends))
            for at, item in enumerate(items):
                distance = at - items.index(source)
                if distance and partition_of[item] == partition_of[source]:
                    closeness = abs(distance) <= 50
                    if scoring.order_matters:
                        closeness = (abs(distance) <= 10) * abs(distance) ** -0.7
                        closeness *= 1 if distance > 0 else 0.7
                    counts[item] += weight * closeness * holders[item] ** -0.2
        kept = best(counts, 40)
        steps[source] = {item: count / sum(each for _, each in kept) for item, count in kept}
    scores = {}
    for source, first in steps.items():
        chances = Counter({item: 0.3 * share for item, share in first.items()})
        for between, share in first.items():
            chances.update({item: 0.7 * share * later for item, later in steps[between].items()})
        del chances[source]
        scores[source] = {item: sqrt(chance) for item, chance in best(chances, 40)}
    return scores, support


def blended(content, following, support, weight, scoring):
    """Every score of one item's list, from those by content and by behaviour."""
    trust = weight * scoring.next_item_boost * support / (support + 30)
    return {
        item: (content.get(item, 0) + trust * following.get(item, 0)) / (1 + trust)
        for item in {*content, *following}
    }

"""The kernel of user-based collaborative filtering."""

from typing import NamedTuple

import numpy as np

from django_jaccard_rec.engine.jit import MANY_ROWS, kernel, prefetch, step
from django_jaccard_rec.engine.neighbours import UserIndex, score_users
from django_jaccard_rec.engine.ranking import NOBODY, Candidates, Lists, add, select_best, share
from django_jaccard_rec.engine.same_items import SameItems, leader_in
from django_jaccard_rec.engine.sets import Array, Sets

# Scores are rounded to 12 decimals, so that equal sums of different fractions tie.
PRECISION = 1e12
# A total that marks an item as met, and vanishes beside any vote.
_NO_VOTES = 1e-300


class RelatedTable(NamedTuple):
    """The related lists that recommendations draw on: item i's is line `lines[i]`."""

    lines: Array
    rows: Array
    scores: Array
    missing: Array  # By item: whether its line is still to be filled.

    @classmethod
    def for_items(cls, items: Array, item_count: int, length: int) -> RelatedTable:
        lines = np.full(item_count, NOBODY, np.int32)
        lines[items] = np.arange(len(items))
        blank = Lists.empty(items, length)
        return cls(lines, blank.rows, blank.scores, lines != NOBODY)

    def make_room(self, items: Array) -> None:
        """Give a line to each of these items that has none. No kernel may be using the table."""
        new, count = np.unique(items[self.lines[items] == NOBODY]), len(self.rows)
        self.lines[new], self.missing[new] = np.arange(count, count + len(new)), True
        for array in self.rows, self.scores:
            # In place, since a copy would double the memory for a moment.
            array.resize((count + len(new), array.shape[1]), refcheck=False)

    def keep(self, lists: Lists) -> None:
        lines = self.lines[lists.owners]
        wanted = lines != NOBODY
        self.rows[lines[wanted]] = lists.rows[wanted]
        self.scores[lines[wanted]] = lists.scores[wanted]
        self.missing[lists.owners] = False


class VotingData(NamedTuple):
    """Candidates are things, and become items only once a list is chosen."""

    counted: Sets  # By user: the things that they vote for.
    own: Sets  # By user: the items whose related lists they draw on.
    favourites: Sets
    dismissals: Sets
    same: SameItems
    voter_scales: Array
    item_scales: Array  # Beside each of `counted`, where it is read without a cache miss.
    own_scales: Array  # Beside each of `own`.
    appeal: Array  # By thing: likeness flows more readily towards a higher one.
    fans: Array
    popular: Sets  # By partition: its things, from the most fans down.
    neighbours: int  # 0 for everyone.
    vote_power: float
    likeness: float
    prior: float


class VoteScratch(NamedTuple):
    """A thread's working memory."""

    users: Candidates
    items: Candidates
    nearest: Lists
    alike: Array  # By thing: its likeness to the user's favourites.
    met_as: Array  # By thing with any likeness: the item that a related list named.
    last_seen_by: Array  # By partition: the last user with a favourite in it.


@step
def _rounded(score: float) -> float:
    return np.rint(score * PRECISION) / PRECISION  # type: ignore[no-any-return]


@step
def _thing(voting: VotingData, item: int) -> int:
    return voting.same.things[item] if voting.same.any_grouped else item


@step
def _reset(voting: VotingData, user: int, scratch: VoteScratch, total: float) -> None:
    for sets in (voting.favourites, voting.dismissals):
        for at in range(sets.starts[user], sets.starts[user + 1]):
            scratch.items.totals[_thing(voting, sets.members[at])] = total
            scratch.alike[_thing(voting, sets.members[at])] = 0


@step
def _enter_partitions(
    voting: VotingData, user: int, scratch: VoteScratch, length: int
) -> tuple[int, int]:
    """Note the user's partitions and meet their popular things. Returns the count and most fans.

    Past the first `length` that the user may get, popularity alone cannot make the list.
    """
    (starts, popular), count, most = voting.popular, 0, 0
    for position in range(voting.favourites.starts[user], voting.favourites.starts[user + 1]):
        partition = voting.same.partitions[voting.favourites.members[position]]
        if scratch.last_seen_by[partition] != user:
            scratch.last_seen_by[partition], enough = user, count + length
            for at in range(starts[partition], starts[partition + 1]):
                most = max(most, voting.fans[popular[at]])
                count = add(scratch.items, count, popular[at], _NO_VOTES)
                if count == enough:
                    break
    return count, most


@step
def _count_votes(
    voting: VotingData, voters: Array, scores: Array, end: int, items: Candidates, count: int
) -> int:
    starts, favourites = voting.counted
    for place in range(end):
        if len(items.totals) > MANY_ROWS and place + 2 < end:
            prefetch(favourites, starts[voters[place + 2]])
            for at in range(starts[voters[place + 1]], starts[voters[place + 1] + 1]):
                prefetch(items.totals, favourites[at])
                prefetch(voting.item_scales, at)
        voter = voters[place]
        weight = scores[place] ** voting.vote_power * voting.voter_scales[voter]
        for at in range(np.uint64(starts[voter]), np.uint64(starts[voter + 1])):
            count = add(items, count, favourites[at], weight * voting.item_scales[at])
    return count


@step
def _score_votes(voting: VotingData, user: int, scratch: VoteScratch, count: int) -> float:
    """Score the things voted for, with -inf outside the user's partitions. Returns the highest."""
    last_seen_by, highest = scratch.last_seen_by, 0.0
    for at in range(count):
        thing = np.int64(scratch.items.rows[at])
        total = scratch.items.totals[thing]
        score = total if total > PRECISION * _NO_VOTES else 0.0
        if len(last_seen_by) > 1 and leader_in(voting.same, thing, last_seen_by, user) == NOBODY:
            score = -np.inf
        scratch.items.scores[at], scratch.items.totals[thing] = score, 0.0
        highest = score if score > highest else highest
    return highest


@step
def _count_likeness(
    voting: VotingData, related: RelatedTable, user: int, scratch: VoteScratch, count: int
) -> tuple[int, float]:
    """Each favourite is shared out over its related list. Returns the count and the highest."""
    for at in range(voting.own.starts[user], voting.own.starts[user + 1]):
        line, total = related.lines[voting.own.members[at]], 0.0
        for place in range(related.rows.shape[1]):
            prefetch(scratch.items.totals, related.rows[line, place])
            prefetch(scratch.alike, related.rows[line, place])
            total += related.scores[line, place] * related.scores[line, place]
        scale = voting.own_scales[at] / total if total else 0.0
        for place in range(related.rows.shape[1]):
            item, score = related.rows[line, place], related.scores[line, place]
            if item == NOBODY:
                break
            thing = _thing(voting, item)
            if not scratch.items.totals[thing]:
                count = add(scratch.items, count, thing, _NO_VOTES)
            scratch.alike[thing] += score * score * scale
            if voting.same.any_grouped:
                scratch.met_as[thing] = item
    highest = 0.0
    for at in range(count):
        thing = scratch.items.rows[at]
        scratch.alike[thing] = likeness = scratch.alike[thing] * voting.appeal[thing]
        highest = likeness if likeness > highest else highest
    return count, highest


@step
def _consult_neighbours(
    index: UserIndex, voting: VotingData, scratch: VoteScratch, count: int, out: Lists, line: int
) -> int:
    """List the similar users, and count their votes. Returns how many things have been met."""
    users, nearest, closeness = scratch.users, scratch.nearest.rows[0], scratch.nearest.scores[0]
    met = score_users(index, out.owners[line], users)
    filled = select_best(users, met, nearest, closeness)
    if voting.neighbours:
        voters = filled if filled < voting.neighbours else voting.neighbours
        count = _count_votes(voting, nearest, closeness, voters, scratch.items, count)
    else:
        count = _count_votes(voting, users.rows, users.scores, met, scratch.items, count)
    for place in range(filled):
        if place < out.rows.shape[1]:
            out.rows[line, place], out.scores[line, place] = nearest[place], closeness[place]
        nearest[place], closeness[place] = NOBODY, 0.0
    return count


@kernel
def vote(
    index: UserIndex,
    voting: VotingData,
    related: RelatedTable,
    scratch: VoteScratch,
    similar: Lists,
    out: Lists,
) -> None:
    items, alike, whole = scratch.items, scratch.alike, 1 + voting.likeness + voting.prior
    for line in range(len(out.owners)):
        user = out.owners[line]
        # With a total that is not zero, a thing is never met as a candidate.
        _reset(voting, user, scratch, 1.0)
        liked, most_fans = _enter_partitions(voting, user, scratch, out.rows.shape[1])
        most_alike = 0.0
        if voting.likeness:
            liked, most_alike = _count_likeness(voting, related, user, scratch, liked)
        count = _consult_neighbours(index, voting, scratch, liked, similar, line)
        most_votes = _score_votes(voting, user, scratch, count)

        vote_scale = 1 / whole / most_votes if most_votes and whole > 1 else 1.0
        alike_scale = voting.likeness / whole / most_alike if most_alike else 0.0
        fan_scale = voting.prior / whole / most_fans if most_fans else 0.0
        # Separate loops, so that the two over all candidates can take several at a time.
        for at in range(count):
            items.scores[at] *= vote_scale
        for at in range(liked):
            items.scores[at] += alike[items.rows[at]] * alike_scale
        for at in range(count if fan_scale else 0):
            items.scores[at] += voting.fans[items.rows[at]] * fan_scale
        for at in range(count):
            items.scores[at] = _rounded(items.scores[at]) if items.scores[at] > 0 else 0.0

        for place in range(select_best(items, count, out.rows[line], out.scores[line])):
            thing, score = np.int64(out.rows[line, place]), out.scores[line, place]
            likeness = _rounded(alike[thing] * alike_scale)
            popularity = _rounded(voting.fans[thing] * fan_scale)
            votes = score - likeness - popularity  # What rounding leaves over is no vote.
            parts = (
                votes if votes > 2 / PRECISION or votes == score else 0.0,
                likeness,
                popularity,
            )
            for part in range(out.shares.shape[2]):
                out.shares[line, place, part] = share(parts[part], score)
            if voting.same.any_grouped:
                leader = leader_in(voting.same, thing, scratch.last_seen_by, user)
                out.rows[line, place] = scratch.met_as[thing] if alike[thing] else leader

        for at in range(liked):
            alike[items.rows[at]] = 0
        _reset(voting, user, scratch, 0.0)

"""The kernel of user-based collaborative filtering."""

from typing import NamedTuple

import numpy as np

from django_jaccard_rec.engine.index import Index, score_everyone
from django_jaccard_rec.engine.jit import kernel, step
from django_jaccard_rec.engine.prefetch import MANY_ROWS, prefetch
from django_jaccard_rec.engine.ranking import NOBODY, Candidates, Lists, add, select_best, share
from django_jaccard_rec.engine.sets import Array, Sets

# Scores are rounded to 12 decimals, so that equal sums of different fractions tie.
_PRECISION = 1e12
# A total that marks an item as met, and vanishes beside any vote.
_NO_VOTES = 1e-300


class RelatedTable(NamedTuple):
    """The related lists that recommendations draw on: item i's is line `lines[i]`."""

    lines: Array
    rows: Array
    scores: Array
    missing: Array  # By item: whether its line is still to be filled.

    @classmethod
    def for_items(cls, items: Array, item_count: int, length: int) -> "RelatedTable":
        lines = np.full(item_count, NOBODY, np.int32)
        lines[items] = np.arange(len(items))
        blank = Lists.empty(items, length)
        return cls(lines, blank.rows, blank.scores, lines != NOBODY)

    def keep(self, lists: Lists) -> None:
        lines = self.lines[lists.owners]
        wanted = lines != NOBODY
        self.rows[lines[wanted]] = lists.rows[wanted]
        self.scores[lines[wanted]] = lists.scores[wanted]
        self.missing[lists.owners] = False


class VotingData(NamedTuple):
    counted: Sets  # Each user's favourites, capped.
    favourites: Sets
    dismissals: Sets
    partitions: Array
    voter_scales: Array
    item_scales: Array  # Beside each counted favourite, where it is read without a cache miss.
    appeal: Array  # By item: likeness flows more readily towards a higher one.
    neighbours: int  # 0 for everyone.
    vote_power: float
    likeness: float


class VoteScratch(NamedTuple):
    """A thread's working memory."""

    users: Candidates
    items: Candidates
    nearest: Lists
    alike: Array  # By item: its likeness to the user's favourites.
    last_seen_by: Array  # By partition: the last user with a favourite in it.


@step
def _rounded(score: float) -> float:
    return np.rint(score * _PRECISION) / _PRECISION  # type: ignore[no-any-return]


@step
def _reset(sets: Sets, user: int, scratch: VoteScratch, total: float) -> None:
    for at in range(sets.starts[user], sets.starts[user + 1]):
        scratch.items.totals[sets.members[at]] = total
        scratch.alike[sets.members[at]] = 0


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
    """Score the items voted for, with 0 outside the user's partitions. Returns the highest."""
    starts, favourites = voting.favourites
    for at in range(starts[user], starts[user + 1]):
        scratch.last_seen_by[voting.partitions[favourites[at]]] = user
    undivided = len(scratch.last_seen_by) == 1
    highest = 0.0
    for at in range(count):
        item = scratch.items.rows[at]
        allowed = undivided or scratch.last_seen_by[voting.partitions[item]] == user
        score = (scratch.items.totals[item] - _NO_VOTES) * allowed
        scratch.items.scores[at], scratch.items.totals[item] = score, 0.0
        highest = score if score > highest else highest
    return highest


@step
def _count_likeness(
    voting: VotingData, related: RelatedTable, user: int, scratch: VoteScratch
) -> tuple[int, float]:
    """Each favourite is shared out over its related list. Returns the count and the highest."""
    count = 0
    for at in range(voting.counted.starts[user], voting.counted.starts[user + 1]):
        favourite = voting.counted.members[at]
        line = related.lines[favourite]
        total = 0.0
        for place in range(related.rows.shape[1]):
            prefetch(scratch.items.totals, related.rows[line, place])
            prefetch(scratch.alike, related.rows[line, place])
            total += related.scores[line, place] * related.scores[line, place]
        scale = 1 / (voting.appeal[favourite] * total)
        for place in range(related.rows.shape[1]):
            item = related.rows[line, place]
            if item == NOBODY:
                break
            if not scratch.items.totals[item]:
                count = add(scratch.items, count, item, _NO_VOTES)
            scratch.alike[item] += related.scores[line, place] * related.scores[line, place] * scale
    highest = 0.0
    for at in range(count):
        item = scratch.items.rows[at]
        scratch.alike[item] = likeness = scratch.alike[item] * voting.appeal[item]
        highest = likeness if likeness > highest else highest
    return count, highest


@kernel
def vote(
    index: Index,
    voting: VotingData,
    related: RelatedTable,
    scratch: VoteScratch,
    similar: Lists,
    out: Lists,
) -> None:
    users, items, alike = scratch.users, scratch.items, scratch.alike
    nearest, closeness = scratch.nearest.rows[0], scratch.nearest.scores[0]
    for line in range(len(out.owners)):
        user = out.owners[line]
        # With a total that is not zero, an item is never met as a candidate.
        _reset(voting.favourites, user, scratch, 1.0)
        _reset(voting.dismissals, user, scratch, 1.0)

        liked, most_alike = 0, 0.0
        if voting.likeness:
            liked, most_alike = _count_likeness(voting, related, user, scratch)

        met = score_everyone(index, user, users)
        filled = select_best(users, met, nearest, closeness)
        if voting.neighbours:
            voters = filled if filled < voting.neighbours else voting.neighbours
            count = _count_votes(voting, nearest, closeness, voters, items, liked)
        else:
            count = _count_votes(voting, users.rows, users.scores, met, items, liked)
        for place in range(filled):
            if place < similar.rows.shape[1]:
                similar.rows[line, place] = nearest[place]
                similar.scores[line, place] = closeness[place]
            nearest[place], closeness[place] = NOBODY, 0.0

        most_votes = _score_votes(voting, user, scratch, count)
        vote_scale, alike_scale = 1.0, 0.0
        if voting.likeness:
            whole = 1 + voting.likeness
            vote_scale = 1 / whole / most_votes if most_votes else 0.0
            alike_scale = voting.likeness / whole / most_alike if most_alike else 0.0
        for at in range(count):
            likeness = alike[items.rows[at]] * alike_scale if at < liked else 0.0
            items.scores[at] = _rounded(items.scores[at] * vote_scale + likeness)

        filled = select_best(items, count, out.rows[line], out.scores[line])
        for place in range(filled if voting.likeness else 0):
            score = out.scores[line, place]
            likeness = _rounded(alike[out.rows[line, place]] * alike_scale)
            out.shares[line, place, 0] = share(score - likeness, score)
            out.shares[line, place, 1] = share(likeness, score)

        for at in range(liked):
            alike[items.rows[at]] = 0
        _reset(voting.favourites, user, scratch, 0.0)
        _reset(voting.dismissals, user, scratch, 0.0)

"""Holding back the newest behaviour, and seeing whether lists made from the rest predict it."""

from typing import NamedTuple

import numpy as np

from django_jaccard_rec.engine.histories import Histories, rows_from, slices
from django_jaccard_rec.engine.jit import kernel
from django_jaccard_rec.engine.ranking import NOBODY, Candidates, Lists, add, select_best
from django_jaccard_rec.engine.related_lists import RelatedLists
from django_jaccard_rec.engine.same_items import SameItems
from django_jaccard_rec.engine.sets import Array, Sets
from django_jaccard_rec.engine.users import UserSpace
from django_jaccard_rec.engine.voting import RelatedTable

_LONGEST_HISTORY = 20


class Split(NamedTuple):
    """Case i is to predict `wanted.of(i)`."""

    known: Histories
    given: Sets  # By case: what its list is made from, oldest first.
    wanted: Sets
    owners: Array  # By case: its user, item or position.

    def sample(self, most: int, rng: np.random.Generator) -> Split:
        if self.given.row_count <= most:
            return self
        cases = np.sort(rng.choice(self.given.row_count, most, replace=False))
        given, wanted = rows_from(self.given, cases), rows_from(self.wanted, cases)
        return Split(self.known, given, wanted, self.owners[cases])

    def hits(self, lists: Array, things: Array) -> Array:
        """For each place of each case's list, whether its thing is a wanted one."""
        listed = np.where(lists == NOBODY, NOBODY, things[lists])
        wanted = Sets(self.wanted.starts, things[self.wanted.members]).pair_numbers()
        return np.isin(np.arange(len(lists))[:, None] << 32 | listed, wanted)

    def recalls(self, lists: Array, things: Array) -> Array:
        recalls: Array = self.hits(lists, things).sum(axis=1) / self.wanted.lengths()
        return recalls


def split_favourites(
    favourites: Histories, users: Array, share: float, rng: np.random.Generator, *, newest: bool
) -> Split:
    """Hold back a share of each of these users' favourites: at least one, and never all."""
    sets = favourites.sets
    own = rows_from(Sets(sets.starts, np.arange(len(sets.members))), users)
    # Equal times, as after an import, fall in a random order.
    times, lengths = favourites.times[own.members] * newest, own.lengths()
    positions = own.members[np.lexsort((rng.random(len(times)), times, own.rows()))]
    counts = np.rint(lengths * share).clip(1, lengths - 1).astype(np.int64)
    starts, held = slices(positions, own.starts[1:] - counts, counts)
    kept = np.ones(len(sets.members), bool)
    kept[held] = False
    known = favourites.keep(kept)
    return Split(known, rows_from(known.sets, users), Sets(starts, sets.members[held]), users)


def split_by_time(favourites: Histories, share: float) -> Split:
    """Hold back the site's newest favourites. The cases are users who have older ones too."""
    later = favourites.times > np.quantile(favourites.times, 1 - share)
    known, wanted = favourites.keep(~later), favourites.sets.keep(later)
    users = np.flatnonzero(known.sets.lengths() * wanted.lengths())
    return Split(known, rows_from(known.sets, users), rows_from(wanted, users), users)


def split_groups(groups: Histories, share: float, most: int, rng: np.random.Generator) -> Split:
    """Hold back the newest groups. Each item that follows others in them is a case."""
    count = groups.sets.row_count
    cut = count - min(round(count * share), most)
    later = groups.between(cut, count)
    places = later.places()
    cases = np.flatnonzero((places > 0) & (places <= _LONGEST_HISTORY))
    cases = np.sort(rng.permutation(cases)[:most])
    wanted = Sets(np.arange(len(cases) + 1), later.sets.members[cases])
    given = slices(later.sets.members, cases - places[cases], places[cases])
    return Split(groups.between(0, cut), given, wanted, cases)


def recommendations(
    space: UserSpace, users: Array, related: RelatedLists, length: int, threads: int
) -> Array:
    batches = space.recommend(users, related, length, threads, lambda _, lists: lists.rows)
    return np.concatenate(list(batches))


def following(
    histories: Sets, table: RelatedTable, things: Array, fading: float, length: int
) -> Array:
    """For each history, the things that `recommended_from` gives."""
    lists = Lists.empty(np.arange(histories.row_count), length)
    _follow(histories, table, things, float(fading), Candidates.for_rows(len(things)), lists)
    return lists.rows


@kernel
def _follow(
    histories: Sets,
    table: RelatedTable,
    things: Array,
    fading: float,
    found: Candidates,
    out: Lists,
) -> None:
    for case in range(len(out.owners)):
        first, end = histories.starts[case], histories.starts[case + 1]
        for at in range(first, end):
            found.totals[histories.members[at]] = 1  # Not zero, so never met as a candidate.
        count = 0
        for at in range(first, end):
            line, weight = table.lines[histories.members[at]], fading ** (end - 1 - at)
            for place in range(table.rows.shape[1]):
                amount = weight * table.scores[line, place]
                if amount:
                    count = add(found, count, things[table.rows[line, place]], amount)
        for at in range(count):
            found.scores[at], found.totals[found.rows[at]] = found.totals[found.rows[at]], 0
        for at in range(first, end):
            found.totals[histories.members[at]] = 0
        select_best(found, count, out.rows[case], out.scores[case])


def padded(
    lists: Array, given: Sets, popularity: Array, same: SameItems, barred: Sets | None = None
) -> Array:
    """Fill short lists with the most popular things of the partitions of what each was given."""
    lists, things, partitions = lists.copy(), same.things, same.partitions
    longest = max(given.lengths().max(initial=0), (barred or given).lengths().max(initial=0))
    popular = same.best(popularity, 2 * (longest + lists.shape[1]))
    popular = popular[(-popularity[things[popular]]).argsort(kind="stable")]
    rankings: dict[bytes, Array] = {}
    for case in np.flatnonzero(lists[:, -1] == NOBODY).tolist():
        own, listed = given.of(case), lists[case][lists[case] != NOBODY]
        theirs = np.unique(partitions[own])
        if theirs.tobytes() not in rankings:
            rankings[theirs.tobytes()] = things[popular[np.isin(partitions[popular], theirs)]]
        taken = set(things[np.concatenate([own, listed, (barred or given).of(case)])].tolist())
        head = rankings[theirs.tobytes()][: len(theirs) * (len(taken) + lists.shape[1])]
        extra = [thing for thing in dict.fromkeys(head.tolist()) if thing not in taken]
        extra = extra[: lists.shape[1] - len(listed)]
        lists[case, len(listed) : len(listed) + len(extra)] = extra
    return lists

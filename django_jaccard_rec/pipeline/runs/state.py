"""What a run knows of the data and of the stored lists, and what it hands on of that."""

from dataclasses import dataclass
from typing import NamedTuple

from django.contrib.auth import get_user_model

from django_jaccard_rec.db.keys import Key
from django_jaccard_rec.models import ListKind
from django_jaccard_rec.pipeline.data.catalogue import Catalogue
from django_jaccard_rec.pipeline.data.spaces import Spaces
from django_jaccard_rec.pipeline.runs.affected import ListedItems
from django_jaccard_rec.pipeline.runs.job import Job
from django_jaccard_rec.pipeline.storage.list_store import ListStore, Stored


class Kept(NamedTuple):
    """What a later run need not read again."""

    catalogue: Catalogue
    stored: tuple[Stored, ...]
    listed: ListedItems | None

    @property
    def users(self) -> list[Key]:
        return self.stored[-1].owners


class Prepared(NamedTuple):
    """All that the shards of one run have in common."""

    kept: Kept
    spaces: Spaces
    membership: str


@dataclass(frozen=True)
class RunState:
    catalogue: Catalogue
    related: ListStore
    similar_users: ListStore
    recommended: ListStore
    listed: ListedItems | None  # A shard sees too few of the lists to know.

    @property
    def stores(self) -> tuple[ListStore, ...]:
        return self.related, self.similar_users, self.recommended

    def kept(self) -> Kept:
        return Kept(self.catalogue, tuple(store.stored for store in self.stores), self.listed)


def state_for(job: Job, catalogue: Catalogue, spaces: Spaces, before: Kept | None) -> RunState:
    """What is stored is taken from `before`, or else read from the database."""
    model, items = job.recommender.model, catalogue.items
    user, users, favourites = get_user_model(), spaces.people.users, spaces.people.fingerprints
    layouts = [
        (job.table(ListKind.RELATED, model, model), items, spaces.fingerprints, items),
        (job.table(ListKind.SIMILAR_USERS, user, user), users, favourites, users),
        (job.table(ListKind.RECOMMENDED, user, model), users, favourites, items),
    ]
    known = before.stored if before else [None] * len(layouts)
    related, similar_users, recommended = (
        ListStore(table, job.writer, owners, hashes, entries, stored)
        for (table, owners, hashes, entries), stored in zip(layouts, known, strict=True)
    )
    listed = before.listed if before else None
    if listed:
        listed.align(items)
    elif job.run.shards == 1:
        listed = ListedItems(items, job.recommender.stored)
        if not job.run.full:
            listed.load(related.table, items)
    return RunState(catalogue, related, similar_users, recommended, listed)

"""What a run knows of the data and of the stored lists. A worker keeps it for its next run."""

from dataclasses import dataclass

from django.contrib.auth import get_user_model

from django_jaccard_rec.models import ListKind
from django_jaccard_rec.pipeline.data.catalogue import Catalogue
from django_jaccard_rec.pipeline.data.spaces import Spaces
from django_jaccard_rec.pipeline.runs.affected import ListedItems
from django_jaccard_rec.pipeline.runs.job import Job
from django_jaccard_rec.pipeline.storage.list_store import ListStore


@dataclass(frozen=True)
class RunState:
    catalogue: Catalogue
    related: ListStore
    similar_users: ListStore
    recommended: ListStore
    listed: ListedItems | None  # Only where a partial run will ask which lists a change reaches.


def state_for(
    job: Job, catalogue: Catalogue, spaces: Spaces, before: RunState | None, *, warm: bool
) -> RunState:
    """What is stored is taken from `before`, or else read from the database."""
    model, user, items = job.recommender.model, get_user_model(), catalogue.items
    people = spaces.people
    related = ListStore(
        job.table(ListKind.RELATED, model, model),
        job.writer,
        items,
        spaces.fingerprints,
        items,
        before.related.stored if before else None,
    )
    similar_users, recommended = (
        ListStore(table, job.writer, people.users, people.fingerprints, entries, stored)
        for table, entries, stored in [
            (
                job.table(ListKind.SIMILAR_USERS, user, user),
                people.users,
                before.similar_users.stored if before else None,
            ),
            (
                job.table(ListKind.RECOMMENDED, user, model),
                items,
                before.recommended.stored if before else None,
            ),
        ]
    )
    listed = before.listed if before else None
    if listed:
        listed.align(items)
    elif warm or not job.run.full:
        listed = ListedItems(items, job.recommender.stored)
        if not job.run.full:
            listed.load(related.table, items)
    return RunState(catalogue, related, similar_users, recommended, listed)

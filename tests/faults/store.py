"""Two versions of every list, and telling which of them the database holds."""

from collections import Counter
from datetime import timedelta

from django.contrib.auth.models import User
from django.core.management import call_command
from django.db import transaction
from django.utils import timezone

from django_jaccard_rec.models import Favourite, Override, Run, StoredList, Tag, TaggedItem
from django_jaccard_rec.models.visits import VisitSalt
from django_jaccard_rec.pipeline.storage import kept_files, list_store
from django_jaccard_rec.registry import recommender_for
from django_jaccard_rec.shortcuts import bulk_visit, pin, related_items
from tests.sandbox.data import generate
from tests.sandbox.models import Item

SHORT, LONG = 5, 20


def populate(items):
    generate(items, users=items // 4, favourites=2 * items)
    first, *others = Item.objects.order_by("pk")[:4]
    for other in others:
        pin(first, other)
    pin(User.objects.earliest("pk"), first)


def write_in_small_batches():
    """Give a small catalogue as many write transactions as a large one has, and a file."""
    kept_files.FEWEST_BYTES = 0
    list_store.ROWS_PER_WRITE = Item.objects.count() // 8


def declare(stored):
    """Processes forked from here on compute lists of this length."""
    recommender_for(Item).stored = stored


def lists():
    columns = ("recommender", "kind", "listed", "owner", "entry_keys", "entry_scores")
    rows = StoredList.objects.values_list(*columns)
    return {row[:4]: (bytes(row[4]), bytes(row[5])) for row in rows}


def compute(stored):
    declare(stored)
    call_command("recompute_recommendations", "sandbox.Item", verbosity=0)
    return lists()


def old_and_new():
    """Store the old lists, and declare the new ones."""
    write_in_small_batches()
    new, old = compute(LONG), compute(SHORT)
    declare(LONG)
    return old, new


def compare(old, new):
    """Count the stored lists that are old, new, or broken: missing, or neither of the two."""
    found, counts = lists(), Counter(old=0, new=0, broken=0)
    for key in old | new | found:
        if found.get(key) not in (old.get(key), new.get(key)):
            counts["broken"] += 1
        elif old.get(key) != new.get(key):
            counts["old" if found.get(key) == old.get(key) else "new"] += 1
    return counts


def links():
    return {
        (model, row)
        for model in (Tag, TaggedItem, Favourite, Override)
        for row in model.objects.values_list()
    }


def runs_after(run):
    return Run.objects.filter(pk__gt=run.pk).order_by("pk")


def last_run():
    return Run.objects.latest("pk")


def leave_expired_rows():
    """One of each kind that a run deletes in passing."""
    long_ago, model = timezone.now() - timedelta(days=400), last_run().model_id
    bulk_visit([("old", Item.objects.first(), long_ago)])
    VisitSalt.objects.get_or_create(day=long_ago.date())
    done = {"model_id": model, "status": Run.Status.SUCCEEDED}
    Run.objects.create(**done, started=long_ago)
    Run.objects.bulk_create(Run(**done, full=False) for _ in range(101))


def publish_twins():
    """Two new items, which share a tag with each other alone."""
    twins = [Item.objects.create(), Item.objects.create()]
    for twin in twins:
        twin.tags.add(f"twins {twins[0].pk}")
    return twins


def are_related(one, other):
    return related_items(one) == [other] and related_items(other) == [one]


def count_deliberate_damage():
    """Lose one list, cut one short and mix up a third, to show that `compare` sees each."""
    old, new = old_and_new()
    with transaction.atomic():
        lost, cut, mixed = [
            StoredList.objects.filter(pk=key) for key in old if old[key] != new[key]
        ][:3]
        cut.update(entry_keys=b"")
        mixed.update(entry_scores=new[mixed.get().pk][1])
        lost.delete()
        broken = compare(old, new)["broken"]
        transaction.set_rollback(True)
    return broken

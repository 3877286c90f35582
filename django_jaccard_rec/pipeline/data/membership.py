"""Which items a recommender covers, and hashes that tell whether that or its rules changed."""

import hashlib
from dataclasses import dataclass

from django.conf import settings
from django.db import router
from django.db.models.functions import Length
from django.db.models.lookups import LessThanOrEqual

from django_jaccard_rec.db.keys import TEXT, Key, key_kind
from django_jaccard_rec.limits import MAX_KEY_LENGTH
from django_jaccard_rec.recommenders import Recommender
from django_jaccard_rec.recommenders.visibility import public_items
from django_jaccard_rec.registry import recommender_for


@dataclass(frozen=True)
class Membership:
    keys: list[Key]  # Ascending, which is the order of ties.
    partitions: list[str]  # Each key's partition, or nothing if there are none.


def read_membership(recommender: Recommender) -> Membership:
    # Never a replica: a change that it had not seen yet would be taken for done.
    items = public_items(recommender).using(router.db_for_write(recommender.model))
    items = items.prefetch_related(None).order_by()
    kind = key_kind(recommender.model)
    if kind is TEXT:
        # No list can be stored under a longer key, and one such item must not fail the run.
        items = items.filter(LessThanOrEqual(Length("pk"), MAX_KEY_LENGTH))
    if not recommender.partition_by:
        return Membership(sorted(set(items.values_list("pk", flat=True)), key=kind.rank), [])
    labels = {row[0]: repr(row[1:]) for row in items.values_list("pk", *recommender.partition_by)}
    keys = sorted(labels, key=kind.rank)
    return Membership(keys, [labels[key] for key in keys])


def targets_of(recommender: Recommender) -> list[Recommender]:
    targets = dict.fromkeys(map(recommender_for, recommender.relates_to))
    return [target for target in targets if target is not recommender]


def read_memberships(recommender: Recommender) -> dict[Recommender, Membership]:
    return {each: read_membership(each) for each in [recommender, *targets_of(recommender)]}


def membership_digest(memberships: dict[Recommender, Membership]) -> str:
    digest = hashlib.blake2b(digest_size=16)
    for recommender, membership in memberships.items():
        digest.update(key_kind(recommender.model).pack(membership.keys))
        digest.update("\n".join([*membership.partitions, ""]).encode())
    return digest.hexdigest()


def declaration_digest(recommender: Recommender) -> str:
    declared = [
        (each.model._meta.label, [*each.features], [*each.partition_by], each.favourites)
        for each in [recommender, *targets_of(recommender)]
    ]
    rules = (recommender.stored, recommender.scoring, recommender.uses_popular_items)
    text = repr((declared, rules, settings.LANGUAGE_CODE))
    return hashlib.blake2b(text.encode(), digest_size=16).hexdigest()

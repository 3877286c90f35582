"""Which items a recommender covers, and hashes that tell whether that or its rules changed."""

import hashlib
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import UTC, date, datetime

from django.conf import settings
from django.db import router
from django.db.models.functions import Length
from django.db.models.lookups import LessThanOrEqual

from django_jaccard_rec.db.columns import keys_in
from django_jaccard_rec.db.keys import TEXT, Key, key_kind
from django_jaccard_rec.db.time_zones import require_time_zones
from django_jaccard_rec.limits import MAX_KEY_LENGTH
from django_jaccard_rec.pipeline.data.people import inactive_users
from django_jaccard_rec.recommenders import Recommender
from django_jaccard_rec.recommenders.partitions import group_column, partition_columns
from django_jaccard_rec.recommenders.visibility import public_items
from django_jaccard_rec.registry import recommender_for

_SECONDS_A_DAY = 86_400


@dataclass(frozen=True)
class Membership:
    """Beside the keys, each item's partition, group and date: or nothing, if undeclared."""

    keys: list[Key]  # Ascending.
    partition_names: tuple[str, ...] = ()
    partitions: Sequence[tuple[str, ...]] = ()
    groups: Sequence[str | None] = ()
    dates: Sequence[float | None] = ()  # In days.


def read_membership(recommender: Recommender) -> Membership:
    # Never a replica: a change that it had not seen yet would be taken for done.
    model, public = recommender.model, public_items(recommender)
    items = public.using(router.db_for_write(model)).prefetch_related(None).order_by()
    kind = key_kind(model)
    if kind is TEXT:
        # No list can be stored under a longer key, and one such item must not fail the run.
        items = items.filter(LessThanOrEqual(Length("pk"), MAX_KEY_LENGTH))
    for path in recommender.lookups():
        require_time_zones(model, path, items.db)
    partitions = partition_columns(recommender, public)
    group, date_field = group_column(recommender), recommender.date_field
    columns = [*partitions.values(), *filter(None, [group, date_field])]
    if not columns:
        return Membership(sorted(set(keys_in(items)), key=kind.rank))
    by_key = {row[0]: row[1:] for row in items.values_list("pk", *columns)}
    keys, width = sorted(by_key, key=kind.rank), len(partitions)
    rows = [by_key[key] for key in keys]
    return Membership(
        keys,
        tuple(partitions),
        [tuple(map(repr, row[:width])) for row in rows] if partitions else (),
        [None if row[width] in (None, "") else str(row[width]) for row in rows] if group else (),
        [days(row[-1]) for row in rows] if date_field else (),
    )


def days(when: date | None) -> float | None:
    """Since 1970."""
    if isinstance(when, datetime):
        return when.replace(tzinfo=when.tzinfo or UTC).timestamp() / _SECONDS_A_DAY
    return (when - date(1970, 1, 1)).days if when else None


def targets_of(recommender: Recommender) -> list[Recommender]:
    targets = dict.fromkeys(map(recommender_for, recommender.relates_to))
    return [target for target in targets if target.model is not recommender.model]


def read_memberships(recommender: Recommender) -> dict[Recommender, Membership]:
    return {each: read_membership(each) for each in [recommender, *targets_of(recommender)]}


def membership_digest(memberships: dict[Recommender, Membership]) -> str:
    digest = hashlib.blake2b(digest_size=16)
    for recommender, membership in memberships.items():
        digest.update(key_kind(recommender.model).pack(membership.keys))
        digest.update(ascii((membership.partitions, membership.groups, membership.dates)).encode())
        digest.update(ascii(inactive_users(recommender)).encode())
    return digest.hexdigest()


def declaration_digest(recommender: Recommender) -> str:
    declared = [
        (
            (each.list_id, [*each.partition_by], each.date_field, each.same_as),
            [
                source.fingerprint()
                for source in filter(None, [*each.features, each.own_favourites])
            ],
        )
        for each in [recommender, *targets_of(recommender)]
    ]
    text = ascii((declared, recommender.stored, recommender.scoring, settings.LANGUAGE_CODE))
    return hashlib.blake2b(text.encode(), digest_size=16).hexdigest()

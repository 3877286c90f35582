"""Which items a recommender covers, and hashes that tell whether that or its rules changed."""

import hashlib
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from datetime import UTC, date, datetime
from typing import Any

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
    partitions: Sequence[str] = ()  # Each key's partition, or nothing if there are none.
    groups: Sequence[str | None] = ()  # By `same_as`, likewise.
    dates: Sequence[float | None] = ()  # By `date_field`, in days.


def read_membership(recommender: Recommender) -> Membership:
    # Never a replica: a change that it had not seen yet would be taken for done.
    items = public_items(recommender).using(router.db_for_write(recommender.model))
    items = items.prefetch_related(None).order_by()
    kind = key_kind(recommender.model)
    if kind is TEXT:
        # No list can be stored under a longer key, and one such item must not fail the run.
        items = items.filter(LessThanOrEqual(Length("pk"), MAX_KEY_LENGTH))
    paths = {"groups": recommender.group, "dates": recommender.date_field}
    single = {name: path for name, path in paths.items() if path}
    if not (recommender.partition_by or single):
        return Membership(sorted(set(items.values_list("pk", flat=True)), key=kind.rank))
    columns = ["pk", *single.values(), *recommender.partition_by]
    rows = {row[0]: row for row in items.values_list(*columns)}
    keys = sorted(rows, key=kind.rank)
    ordered = [rows[key] for key in keys]
    values: dict[str, Any] = {
        name: [_CONVERTERS[name](row[position]) for row in ordered]
        for position, name in enumerate(single, start=1)
    }
    if recommender.partition_by:
        values["partitions"] = [repr(row[1 + len(single) :]) for row in ordered]
    return Membership(keys, **values)


def days(when: date | None) -> float | None:
    if isinstance(when, datetime):
        return when.replace(tzinfo=when.tzinfo or UTC).timestamp() / 86400
    return when and (when - date(1970, 1, 1)).days


_CONVERTERS: dict[str, Callable[[Any], Any]] = {
    "groups": lambda value: None if value in (None, "") else str(value),
    "dates": days,
}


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
        digest.update(repr((membership.groups, membership.dates)).encode())
    return digest.hexdigest()


def declaration_digest(recommender: Recommender) -> str:
    declared = [
        (
            each.list_id,
            [*each.partition_by],
            each.date_field,
            each.same_as,
            [
                feature and feature.fingerprint()
                for feature in [*each.features, each.own_favourites]
            ],
        )
        for each in [recommender, *targets_of(recommender)]
    ]
    rules = (recommender.stored, recommender.scoring, recommender.uses_popular_items)
    text = repr((declared, rules, settings.LANGUAGE_CODE))
    return hashlib.blake2b(text.encode(), digest_size=16).hexdigest()

"""How much one client can count for, without its address being stored."""

from datetime import date
from functools import lru_cache

from django.core.cache.backends.locmem import LocMemCache
from django.db import router
from django.db.models import Model
from django.utils import timezone

from django_jaccard_rec.db.keys import Key, link_type_id
from django_jaccard_rec.models.visits import VisitSalt
from django_jaccard_rec.visits.options import number
from django_jaccard_rec.visits.recording import digest

_HOUR = 3600

# Not the site's cache, which may store nothing, cost queries, or have room for only 300 pages.
view_counts = LocMemCache("jaccard_rec:views", {"OPTIONS": {"MAX_ENTRIES": 20_000}})


def is_within_limit(network: str) -> bool:
    """Count a request against its client's allowance for the hour, in this process."""
    if (limit := number("JACCARD_REC_VIEWS_PER_HOUR")) is None:
        return True
    if view_counts.add(network, 1, _HOUR):
        return True
    try:
        return view_counts.incr(network) <= limit
    except ValueError:  # The hour has just ended.
        return True


def daily_token(network: str, model: type[Model], key: Key) -> int:
    """A number that is the same all day, in every process, for one client and one item.

    The table takes each once, however many visits the client invents. Tokens of different items
    have nothing in common, and none can be traced to an address once the day's salt is deleted.
    """
    salt = _salt(timezone.now().date())
    return digest(f"{salt} {network} {link_type_id(model)} {key}")


@lru_cache(maxsize=1)
def _salt(day: date) -> str:
    salts = VisitSalt.objects.using(router.db_for_write(VisitSalt))
    salt, is_new = salts.get_or_create(day=day)
    if is_new:
        salts.filter(day__lt=day).delete()
    return str(salt.value)

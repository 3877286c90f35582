"""Everything a site calls from Python. Whatever queries has an `a`-prefixed async twin."""

from asgiref.sync import sync_to_async

from django_jaccard_rec.explanations.building import explain
from django_jaccard_rec.favourites import bulk_favourite, dismiss, favourite, undismiss, unfavourite
from django_jaccard_rec.reading.basket import recommended_from
from django_jaccard_rec.reading.interactions import favourites_of
from django_jaccard_rec.reading.personal import recommended_for, similar_users
from django_jaccard_rec.reading.related import prefetch_related_items, related_items, score_unsaved
from django_jaccard_rec.tags import bulk_tag, format_tags, most_common, parse_tags, tags_of
from django_jaccard_rec.writing.overrides import block, clear_override, pin

__all__ = [
    "ablock",
    "abulk_favourite",
    "abulk_tag",
    "aclear_override",
    "adismiss",
    "aexplain",
    "afavourite",
    "afavourites_of",
    "amost_common",
    "apin",
    "aprefetch_related_items",
    "arecommended_for",
    "arecommended_from",
    "arelated_items",
    "ascore_unsaved",
    "asimilar_users",
    "aundismiss",
    "aunfavourite",
    "block",
    "bulk_favourite",
    "bulk_tag",
    "clear_override",
    "dismiss",
    "explain",
    "favourite",
    "favourites_of",
    "format_tags",
    "most_common",
    "parse_tags",
    "pin",
    "prefetch_related_items",
    "recommended_for",
    "recommended_from",
    "related_items",
    "score_unsaved",
    "similar_users",
    "tags_of",
    "undismiss",
    "unfavourite",
]

ablock = sync_to_async(block)
abulk_favourite = sync_to_async(bulk_favourite)
abulk_tag = sync_to_async(bulk_tag)
aclear_override = sync_to_async(clear_override)
adismiss = sync_to_async(dismiss)
aexplain = sync_to_async(explain)
afavourite = sync_to_async(favourite)
afavourites_of = sync_to_async(favourites_of)
amost_common = sync_to_async(most_common)
apin = sync_to_async(pin)
aprefetch_related_items = sync_to_async(prefetch_related_items)
arecommended_for = sync_to_async(recommended_for)
arecommended_from = sync_to_async(recommended_from)
arelated_items = sync_to_async(related_items)
ascore_unsaved = sync_to_async(score_unsaved)
asimilar_users = sync_to_async(similar_users)
aundismiss = sync_to_async(undismiss)
aunfavourite = sync_to_async(unfavourite)

"""Finding an item or a user, at a cost that does not grow with the table."""

from dataclasses import dataclass

from django import forms
from django.utils.translation import gettext_lazy as _

from django_jaccard_rec.db.keys import Key
from django_jaccard_rec.limits import MAX_KEY_LENGTH
from django_jaccard_rec.panel.access import Link, ModelAccess

RESULTS_SHOWN = 20
# No index serves "contains", so one request reads this many rows and offers the next lot.
ROWS_PER_SEARCH = 100_000


class SearchForm(forms.Form):
    q = forms.CharField(label=_("Words or key"), required=False, max_length=MAX_KEY_LENGTH)
    skip = forms.IntegerField(required=False, min_value=0, max_value=10**12)


@dataclass(frozen=True, kw_only=True)
class Found:
    links: dict[Key, Link]
    is_cut_short: bool
    next_skip: int | None  # Set if there are rows left to search.


def search(access: ModelAccess, form: SearchForm, *, excluding: Key = None) -> Found:
    """The object with that key or username, then the matches, highest key first."""
    text, skip = form.cleaned_data["q"], form.cleaned_data["skip"] or 0
    rows = access.queryset().order_by("-pk")
    all_keys = rows.values_list("pk", flat=True)
    end = skip + ROWS_PER_SEARCH
    if skip:
        first = all_keys[skip:].first()
        rows = rows.none() if first is None else rows.filter(pk__lte=first)
    beyond = all_keys[end:].first() if text else None
    if beyond is not None:
        rows = rows.filter(pk__gt=beyond)
    matches = access.matching(rows, text) if text else rows
    keys = list(matches.values_list("pk", flat=True)[: RESULTS_SHOWN + 1])
    keys = [*_named_exactly(access, text), *keys] if text and not skip else keys
    # Loaded again, since a site's search may add rows from outside its queryset.
    loaded = access.load(keys)
    found = [key for key in dict.fromkeys(keys) if key in loaded and key != excluding]
    return Found(
        links={key: access.link(loaded[key]) for key in found[:RESULTS_SHOWN]},
        is_cut_short=len(found) >= RESULTS_SHOWN,
        next_skip=None if beyond is None else end,
    )


def _named_exactly(access: ModelAccess, text: str) -> list[Key]:
    obj = access.get(text.removeprefix("#"))
    keys = [obj.pk] if obj else []
    if name := access.username_field:
        keys += access.queryset().filter(**{name: text}).values_list("pk", flat=True)[:1]
    return keys

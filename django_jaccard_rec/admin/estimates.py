"""What the last full run estimated from the site's own data, in plain words."""

from collections.abc import Callable
from typing import Any

from django.utils.formats import number_format
from django.utils.translation import gettext as _
from django.utils.translation import ngettext


def describe_estimates(estimates: dict[str, Any]) -> list[tuple[str, bool]]:
    """A sentence for each, and whether there was enough data to measure it."""
    measured = estimates.get("measured", ())
    return [
        (describe(estimates[name]), name in measured)
        for name, describe in _SENTENCES.items()
        if name in estimates
    ]


def _history_fading(share: float) -> str:
    if share >= 1:
        return _("Everything that a visitor has looked at counts the same, however long ago.")
    text = _("Each step back in a visitor’s history counts %(percent)d%% as much as the next.")
    return text % {"percent": round(100 * share)}


def _order_matters(matters: bool) -> str:
    if matters:
        return _("Items close together within a visit or an order are linked more strongly.")
    return _("The sequence of the items within a visit or an order makes no difference.")


def _half_life(days: float | None) -> str:
    if days is None:
        return _("Old favourites count as much as new ones.")
    return ngettext(
        "A favourite counts half as much after %(days)d day.",
        "A favourite counts half as much after %(days)d days.",
        round(days),
    ) % {"days": round(days)}


def _popularity_prior(weight: float) -> str:
    if not weight:
        return _("Being popular does not lift an item in personal lists.")
    text = _("In personal lists, being popular weighs %(weight)s where similar users weigh 1.")
    return text % {"weight": number_format(f"{weight:g}")}


_SENTENCES: dict[str, Callable[[Any], str]] = {
    "history_fading": _history_fading,
    "order_matters": _order_matters,
    "half_life": _half_life,
    "popularity_prior": _popularity_prior,
}

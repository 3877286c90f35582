"""One model's figures, taken from what its runs recorded and never counted afresh."""

from typing import Any

from django.utils.translation import gettext as _

from django_jaccard_rec.admin.access import Access
from django_jaccard_rec.admin.histogram import histogram
from django_jaccard_rec.admin.runs import with_outcome
from django_jaccard_rec.db.keys import key_kind, type_id
from django_jaccard_rec.models import Change, Run

CHANGES_COUNTED = 1000


def overview(access: Access) -> dict[str, Any]:
    model_id = type_id(access.model)
    runs = Run.objects.filter(model=model_id)
    newest = with_outcome(runs).filter(parent=None).order_by("-pk")
    last, full = newest.first(), newest.filter(full=True, status=Run.Status.SUCCEEDED).first()
    changes = Change.objects.filter(model=model_id).order_by("pk")
    waiting = list(changes.values_list("created", flat=True)[: CHANGES_COUNTED + 1])
    is_slice = full is not None and full.shard > 0 and full.shards > 1
    titles = {"related": _("Related items"), "recommended": _("Recommendations")}
    statistics = full.statistics if full else {}
    return {
        "last_run": last,
        "full_run": full,
        "is_slice": is_slice,
        "waiting": min(len(waiting), CHANGES_COUNTED),
        "more_waiting": len(waiting) > CHANGES_COUNTED,
        "waiting_since": waiting[0] if waiting else None,
        "figures": [
            {"kind": kind, "title": title, **_figures(access, statistics[kind], is_slice)}
            for kind, title in titles.items()
            if kind in statistics
        ],
    }


def _figures(access: Access, recorded: dict[str, Any], is_slice: bool) -> dict[str, Any]:
    figures = {
        "filled": _share(recorded["filled"], recorded["owners"]),
        "histogram": histogram(recorded["histogram"]),
    }
    # Which items are listed is known only to a run that saw every list.
    if is_slice or "listed" not in recorded:
        return figures
    times = {key_kind(access.model).parse(key): count for key, count in recorded["most_listed"]}
    items = access.load(times)
    return {
        **figures,
        "listed": _share(recorded["listed"], recorded["items"]),
        "most_listed": [(access.link(items[key]), times[key]) for key in times if key in items],
    }


def _share(part: int, whole: int) -> dict[str, int]:
    # Rounded down, so that 100% means all.
    return {"part": part, "whole": whole, "percent": 100 * part // (whole or 1)}

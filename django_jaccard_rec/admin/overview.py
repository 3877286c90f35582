"""One recommender's figures, taken from what its runs recorded and never counted afresh."""

from typing import Any

from django.utils.translation import gettext as _

from django_jaccard_rec.admin.access import Access
from django_jaccard_rec.admin.estimates import describe_estimates
from django_jaccard_rec.admin.histogram import histogram
from django_jaccard_rec.db.keys import key_kind
from django_jaccard_rec.models import Run
from django_jaccard_rec.panel.freshness import Freshness, runs_of
from django_jaccard_rec.panel.lists import with_list_name
from django_jaccard_rec.reading.stored import estimates_of
from django_jaccard_rec.recommenders import Recommender

CHANGES_COUNTED = 1000
_FAILURES_SHOWN = 5


def overview(access: Access, recommender: Recommender) -> dict[str, Any]:
    freshness = Freshness(recommender)
    last_runs = sorted(freshness.last_runs, key=lambda run: -run.pk)
    failed = [run for run in last_runs if run.outcome == Run.Status.FAILED]
    succeeded = runs_of(recommender).filter(parent=None, status=Run.Status.SUCCEEDED)
    full = succeeded.filter(full=True).order_by("-pk").first()
    waiting = freshness.changes.order_by()[: CHANGES_COUNTED + 1].count()
    is_slice = full is not None and full.shard != Run.WHOLE and full.shards > 1
    titles = {"related": _("Related items"), "recommended": _("Recommendations")}
    statistics = full.statistics if full else {}
    return {
        "name": with_list_name(str(access.model._meta.verbose_name_plural), recommender),
        "label": recommender.label,
        "freshness": freshness,
        # Of a run in shards: those that failed, or else the newest.
        "runs_shown": failed[:_FAILURES_SHOWN] or last_runs[:1],
        "full_run": full,
        "is_slice": is_slice,
        "waiting": min(waiting, CHANGES_COUNTED),
        "more_waiting": waiting > CHANGES_COUNTED,
        "estimates": describe_estimates(estimates_of(recommender)),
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

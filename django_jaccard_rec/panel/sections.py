"""One list as the panel shows it: its rows, its age, and where the public part of it ends."""

from collections.abc import Sequence
from typing import Any

from django.utils.translation import gettext as _

from django_jaccard_rec.db.by_key import values_by_key
from django_jaccard_rec.panel.freshness import Freshness
from django_jaccard_rec.panel.lists import ScoredList
from django_jaccard_rec.panel.parts import shown_score
from django_jaccard_rec.panel.rows import Row
from django_jaccard_rec.panel.search import SearchForm, search


def section(
    scored: ScoredList, freshness: Freshness, form: SearchForm, count: int
) -> dict[str, Any]:
    """The context of `section.html`. `count` is how many entries the site's pages show."""
    rows, computed = scored.read()
    longest = max((part.score for row in rows for part in row.parts), default=0.0)
    is_outdated = bool(freshness.waiting_since) and freshness.waits_for(scored.depends_on(rows))
    has_scores = any(row.rank for row in rows)
    started = max((run.started.timestamp() for run in freshness.last_runs), default=0)
    return {
        "rows": [(row, shown_score(row, scored.recommender.model, longest)) for row in rows],
        "longest": longest,
        "reason": _reason(scored, rows, is_due=is_outdated or not computed),
        "warnings": _warnings(freshness, is_outdated, has_scores),
        "refreshed": freshness.refreshed if computed else None,
        "started": str(started),
        "outcome": freshness.outcome,
        "form": form,
        "count": count,
        **_public_part(scored, rows, count),
        **(_search(scored, rows, form) if form.is_valid() else {}),
    }


def _reason(scored: ScoredList, rows: Sequence[Row], *, is_due: bool) -> str:
    """Why readers get nothing from the stored list, if they do not."""
    if reason := scored.why_none_can_be():
        return reason
    if not any(row.rank for row in rows):
        waiting = _("Waiting for the next refresh: this list is new, or something has changed.")
        return waiting if is_due else scored.why_no_entries()
    if not any(row.reaches_readers for row in rows):
        return _("All hidden: every entry is kept from readers, for the reason shown beside it.")
    return ""


def _warnings(freshness: Freshness, is_outdated: bool, has_scores: bool) -> list[str]:
    warnings = [freshness.overdue_warning]
    if freshness.outcome == "failed":
        warnings.append(_("The last refresh failed. Tell whoever runs this site if that goes on."))
    if is_outdated and has_scores:
        outdated = _(
            "A change is waiting for the next refresh. The scores are from before it, "
            "though the reasons beside them may already show it."
        )
        warnings.append(outdated)
    elif freshness.waiting_since and not is_outdated:
        warnings.append(_("Changes elsewhere are waiting for the next refresh."))
    return list(filter(None, warnings))


def _public_part(scored: ScoredList, rows: Sequence[Row], count: int) -> dict[str, Any]:
    """Read as a page reads it, so that the site's own order and the fallbacks are allowed for."""
    public = scored.public(count)
    end = max((at for at, row in enumerate(rows, start=1) if row.key in public), default=0)
    for row in rows[:end]:
        if row.reaches_readers and row.key not in public:
            row.states.add("skipped")
    others = scored.access.load({*public} - {row.key for row in rows})
    return {
        "last_public": rows[end - 1] if end else None,
        "has_reserve": end and any(row.reaches_readers for row in rows[end:]),
        "fallbacks": [scored.access.link(others[key]) for key in public if key in others],
    }


def _search(scored: ScoredList, rows: Sequence[Row], form: SearchForm) -> dict[str, Any]:
    found = search(scored.access, form, excluding=scored.own_key)
    shown = values_by_key(scored.visible_items(), found.links)
    states = {key: {"apart"} for key in scored.kept_apart(list(found.links))}
    states |= {key: {"hidden"} for key in found.links if key not in shown}
    states |= {row.key: row.states for row in rows}
    results = [
        Row(key=k, link=link, states=states.get(k, set())) for k, link in found.links.items()
    ]
    return {"found": found, "results": results}

"""A score and its parts, as they are shown."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from math import floor

from django.db.models import Model

from django_jaccard_rec.db.paths import fields_along, is_same_object
from django_jaccard_rec.explanations.results import Part
from django_jaccard_rec.panel.rows import Row

_STEPS = 1000  # Three decimals are shown.
_TERMS_SHOWN = 8


@dataclass(frozen=True, kw_only=True)
class Bar:
    part: Part
    label: str
    score: float
    width: str  # A percentage. Text, so that no locale gives it a comma.
    terms: Sequence[str]
    more_terms: int

    @property
    def is_indirect(self) -> bool:
        """Visits and orders also link two items through a third."""
        feature = self.part.feature
        has_steps = feature is not None and (feature.reads_views or feature.reads_groups)
        return has_steps and self.score > 0 and not self.part.count


@dataclass(frozen=True)
class ShownScore:
    total: float
    bars: list[Bar]


def shown_score(row: Row, model: type[Model], longest: float) -> ShownScore:
    """`longest` is what a full bar stands for: most scores would not show against 1."""
    scores = rounded_parts(row.score, [part.score for part in row.parts])
    bars = [
        Bar(
            part=part,
            label=_label(part, model, row.parts),
            score=score,
            width=f"{100 * part.score / longest if longest else 0:.1f}%",
            terms=part.shared[:_TERMS_SHOWN],
            more_terms=part.count - len(part.shared[:_TERMS_SHOWN]),
        )
        for part, score in zip(row.parts, scores, strict=True)
    ]
    return ShownScore(round(row.score * _STEPS) / _STEPS, bars)


def _label(part: Part, model: type[Model], parts: Sequence[Part]) -> str:
    """With the names that editors know fields by: "tags" for `blogpage__tags__name`."""
    if len(part.lookups) > 1 and sum(each.kind == part.kind for each in parts) == 1:
        return replace(part, lookups=()).label  # Too long for its column, and not needed.
    names = []
    for lookup in part.lookups:
        field = next((f for f in fields_along(model, lookup) if not is_same_object(f)), None)
        name = getattr(field, "verbose_name", None) or getattr(field, "name", lookup)
        names.append(str(name).replace("_", " "))
    return replace(part, lookups=tuple(dict.fromkeys(names))).label


def rounded_parts(total: float, parts: Sequence[float]) -> list[float]:
    """Rounded so as to add up to the rounded total: the largest remainders go up."""
    steps = [floor(part * _STEPS) for part in parts]
    by_remainder = sorted(range(len(parts)), key=lambda at: steps[at] - parts[at] * _STEPS)
    for at in by_remainder[: max(round(total * _STEPS) - sum(steps), 0)]:
        steps[at] += 1
    return [step / _STEPS for step in steps]

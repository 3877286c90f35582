"""One trial's results, as JSON and as text."""

from dataclasses import asdict
from typing import Any

from django_jaccard_rec.pipeline.evaluation.trial import FEWEST_CASES, FEWEST_HELD_BACK, Trial
from django_jaccard_rec.pipeline.evaluation.tuning import tune
from django_jaccard_rec.scoring import Scoring

type Report = dict[str, Any]

_ROW = "{recall:>7.3f} ± {recall_error:.3f}{ndcg:>10.3f}{coverage:>10.1%}{popularity_bias:>17.2f}"


def report_on(trial: Trial, *, tuning: bool) -> Report:
    scoring, tuned = trial.setting.catalogue.recommender.scoring, None
    if tuning and not trial.is_too_small:
        validation, test = trial.for_tuning()
        if not (validation.is_too_small or test.is_too_small):
            tuned = tune(scoring, trial.tunable, lambda each: validation.of_scoring(each).ndcg)
            trial = test
    report: Report = {
        "count": trial.setting.length,
        "cases": trial.split.wanted.row_count,
        "held_back": len(trial.split.wanted.members),
        "left_out": list(map(repr, trial.left_out.values())),
        "enough_data": not trial.is_too_small,
        "results": {},
    }
    if trial.is_too_small:
        return report
    results = {"yours": trial.of_scoring(scoring)}
    if tuning:
        report["tuned_scoring"] = None
    if tuned:
        results["tuned"], usual = trial.of_scoring(tuned), asdict(Scoring())
        report["tuned_scoring"] = {k: v for k, v in asdict(tuned).items() if v != usual[k]}
    results |= {"PlainRecommender": trial.of_textbook(), "most popular": trial.of_most_popular()}
    figures = {name: metrics._asdict() for name, metrics in results.items()}
    return report | {"results": figures, "estimates": trial.estimates}


def as_text(label: str, held: str, report: Report) -> str:
    """`held` says what was held back."""
    if not report["enough_data"]:
        return (
            f"{label}: too little data to measure. {held} could be held back; it takes "
            f"{FEWEST_HELD_BACK} for {FEWEST_CASES} lists."
        )
    recall, ndcg = f"recall@{report['count']}", f"NDCG@{report['count']}"
    lines = [
        f"{label}: held back {held}",
        *(f"  {each} is left out, since it reads them." for each in report["left_out"]),
        f"  {'':<18}{recall:>15}{ndcg:>10}{'coverage':>10}{'popularity bias':>17}",
    ]
    for name, figures in report["results"].items():
        sampled = f"  (on {figures['cases']:,})" * (figures["cases"] < report["cases"])
        lines.append(f"  {name:<18}{_ROW.format(**figures)}{sampled}")
    if "tuned_scoring" in report:
        lines += ["", *_advice(report)]
    return "\n".join(lines)


def _advice(report: Report) -> list[str]:
    if report["tuned_scoring"] is None:
        return ["Too little data to tune: a second share must be held back for that."]
    if report["results"]["tuned"]["ndcg"] <= report["results"]["yours"]["ndcg"]:
        return ["Tuning found nothing that does better on the test share. Keep your constants."]
    arguments = ", ".join(
        f"{name}={value!r}".replace("=inf", '=float("inf")')
        for name, value in report["tuned_scoring"].items()
    )
    return [
        "Paste the import into recommenders.py, and the second line into the class:",
        "",
        "from django_jaccard_rec.recommenders import Scoring",
        f"    scoring = Scoring({arguments})",
    ]

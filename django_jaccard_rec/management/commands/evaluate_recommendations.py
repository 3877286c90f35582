import json
from argparse import ArgumentTypeError
from dataclasses import asdict
from typing import Any

from django.core.management import CommandError, CommandParser

from django_jaccard_rec.engine.threads import available_cores
from django_jaccard_rec.limits import MAX_STORED
from django_jaccard_rec.management.base import RecommenderCommand, positive
from django_jaccard_rec.pipeline.evaluation.holdout import (
    FEWEST_HELD_BACK,
    FEWEST_USERS,
    Evaluation,
)
from django_jaccard_rec.pipeline.evaluation.tuning import tune
from django_jaccard_rec.recommenders import Recommender
from django_jaccard_rec.scoring import TEXTBOOK, Scoring


def _share(text: str) -> float:
    if not 0 < float(text) < 1:
        raise ArgumentTypeError(f"expected a number between 0 and 1, such as 0.2, got {text!r}")
    return float(text)


class Command(RecommenderCommand):
    help = "Hold back some favourites and measure how well they are predicted. Writes nothing."

    def add_arguments(self, parser: CommandParser) -> None:
        super().add_arguments(parser)
        add = parser.add_argument
        add(
            "--split",
            choices=["newest", "random"],
            help="Which favourites to hold back. Default: newest, where their times are known.",
        )
        add("--share", type=_share, default=0.2, help="Of each user's favourites. Default: 0.2.")
        add("--seed", type=positive, default=1)
        add("--count", type=positive, default=20, help="Length of the lists. Default: 20.")
        add("--users", type=positive, default=10_000, help="Most users measured. Default: 10000.")
        add("--tune", action="store_true", help="Search for better constants.")
        add("--json", action="store_true", help="Print JSON.")

    def handle(self, *args: Any, **options: Any) -> None:
        if options["count"] > MAX_STORED:
            raise CommandError(f"--count can be at most {MAX_STORED}.")
        reports = {each.model._meta.label: _report(each, options) for each in self.chosen(options)}
        if options["json"]:
            self.stdout.write(json.dumps(reports, indent=2))
        else:
            self.stdout.write("\n\n".join(_as_text(*pair) for pair in reports.items()))


def _report(recommender: Recommender, options: dict[str, Any]) -> dict[str, Any]:
    has_times = recommender.favourites is None
    order = options["split"] or ("newest" if has_times else "random")
    if order == "newest" and not has_times:
        raise CommandError(
            f"{recommender.model._meta.label} takes its favourites from "
            f"{recommender.favourites!r}, whose times are not known. Use --split random."
        )
    evaluation = Evaluation(
        recommender,
        newest=order == "newest",
        seed=options["seed"],
        length=options["count"],
        threads=options["threads"] or available_cores(),
    )
    test = evaluation.split(evaluation.favourites, options["share"], options["users"])
    report: dict[str, Any] = {
        "split": order,
        "count": options["count"],
        "users": len(test.users),
        "held_back": int(test.held_back.lengths()[test.users].sum()),
        "left_out": [repr(feature) for feature in evaluation.left_out],
        "enough_data": not test.is_too_small,
        "results": {},
    }
    if test.is_too_small:
        return report

    pad = recommender.pad_recommended
    results = {"yours": evaluation.of_scoring(test, recommender.scoring, pad=pad)}
    if options["tune"]:
        validation = evaluation.split(test.known, options["share"], options["users"])
        report["tuned_scoring"] = None
        if not validation.is_too_small:
            best = tune(
                recommender.scoring, lambda s: evaluation.of_scoring(validation, s, pad=pad).ndcg
            )
            results["tuned"] = evaluation.of_scoring(test, best, pad=pad)
            usual = asdict(Scoring())
            report["tuned_scoring"] = {k: v for k, v in asdict(best).items() if v != usual[k]}
    results["PlainRecommender"] = evaluation.of_scoring(test, TEXTBOOK, pad=False)
    results["most popular"] = evaluation.of_most_popular(test)
    report["results"] = {name: metrics._asdict() for name, metrics in results.items()}
    return report


def _as_text(label: str, report: dict[str, Any]) -> str:
    held = f"{report['held_back']:,} favourites of {report['users']:,} users"
    if not report["enough_data"]:
        return (
            f"{label}: too little data to measure. {held} could be held back; it takes "
            f"{FEWEST_HELD_BACK} of {FEWEST_USERS} users who each have two or more."
        )
    recall, ndcg = f"recall@{report['count']}", f"NDCG@{report['count']}"
    lines = [
        f"{label}: held back {held} ({report['split']})",
        *(f"  {each} is left out, since it reads favourites." for each in report["left_out"]),
        f"  {'':<18}{recall:>15}{ndcg:>10}{'coverage':>10}{'popularity bias':>17}",
    ]
    row = (
        "{recall:>7.3f} ± {recall_error:.3f}{ndcg:>10.3f}{coverage:>10.1%}{popularity_bias:>17.2f}"
    )
    lines += [f"  {name:<18}{row.format(**m)}" for name, m in report["results"].items()]
    if "tuned_scoring" in report:
        lines += ["", *_advice(report)]
    return "\n".join(lines)


def _advice(report: dict[str, Any]) -> list[str]:
    if report["tuned_scoring"] is None:
        return ["Too little data to tune: a second share must be held back for that."]
    if report["results"]["tuned"]["ndcg"] <= report["results"]["yours"]["ndcg"]:
        return ["Tuning found nothing that does better on the test share. Keep your constants."]
    arguments = ", ".join(f"{name}={value!r}" for name, value in report["tuned_scoring"].items())
    return [
        "Paste the import into recommenders.py, and the second line into the class:",
        "",
        "from django_jaccard_rec.recommenders import Scoring",
        f"    scoring = Scoring({arguments})",
    ]

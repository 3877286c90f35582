import json
from argparse import ArgumentTypeError
from typing import Any

import numpy as np
from django.core.management import CommandError, CommandParser

from django_jaccard_rec.db.keys import root_model
from django_jaccard_rec.db.paths import fields_along, path_error
from django_jaccard_rec.engine.threads import available_cores
from django_jaccard_rec.limits import MAX_STORED
from django_jaccard_rec.management.base import RecommenderCommand, positive
from django_jaccard_rec.pipeline.data.activity import Activity
from django_jaccard_rec.pipeline.data.catalogue import Catalogue
from django_jaccard_rec.pipeline.evaluation.links import read_links
from django_jaccard_rec.pipeline.evaluation.report import Report, as_text, report_on
from django_jaccard_rec.pipeline.evaluation.trial import Setting
from django_jaccard_rec.pipeline.evaluation.trials import FavouritesTrial, LinksTrial, NextItemTrial
from django_jaccard_rec.recommenders import Recommender


def _share(text: str) -> float:
    if not 0 < float(text) < 1:
        raise ArgumentTypeError(f"expected a number between 0 and 1, such as 0.2, got {text!r}")
    return float(text)


class Command(RecommenderCommand):
    help = (
        "Measure how well lists predict held-back favourites and next items, or the site's own "
        "links. Writes nothing."
    )

    def add_arguments(self, parser: CommandParser) -> None:
        super().add_arguments(parser)
        add = parser.add_argument
        add(
            "--split",
            choices=["newest", "random"],
            help="Which favourites to hold back. Default: newest, where their times are known.",
        )
        add(
            "--share",
            type=_share,
            default=0.2,
            help="Of each user's favourites, and of the visits or orders. Default: 0.2.",
        )
        add(
            "--links",
            action="append",
            default=[],
            metavar="PATH",
            help="Measure related lists against the items that this ORM path leads to.",
        )
        add("--pins", action="store_true", help="Measure related lists against editors' pins.")
        add("--seed", type=positive, default=1)
        add("--count", type=positive, default=20, help="Length of the lists. Default: 20.")
        add("--users", type=positive, default=10_000, help="Most lists measured. Default: 10000.")
        add("--tune", action="store_true", help="Search for better constants.")
        add("--json", action="store_true", help="Print JSON.")

    def handle(self, *args: Any, **options: Any) -> None:
        if options["count"] > MAX_STORED:
            raise CommandError(f"--count can be at most {MAX_STORED}.")
        chosen, reports, texts = self.chosen(options), {}, []
        for recommender in chosen:
            _check(recommender, options)
        for recommender in chosen:
            catalogue = Catalogue.read(recommender)
            setting = Setting(
                catalogue=catalogue,
                activity=Activity(catalogue),
                share=options["share"],
                most_cases=options["users"],
                length=options["count"],
                threads=options["threads"] or available_cores(),
                rng=np.random.default_rng(options["seed"]),
            )
            measure = _links if options["links"] or options["pins"] else _behaviour
            reports[recommender.label], parts = measure(setting, options)
            texts += [as_text(recommender.label, *part) for part in parts]
        self.stdout.write(json.dumps(reports, indent=2) if options["json"] else "\n\n".join(texts))


def _check(recommender: Recommender, options: dict[str, Any]) -> None:
    model = recommender.model
    if options["split"] == "newest" and not recommender.fans.has_times:
        raise CommandError(
            f"{recommender.label} takes its favourites from {recommender.favourites!r}, whose "
            "times are not known. Use --split random."
        )
    for path in options["links"]:
        error = path_error(model, path)
        end = None if error else fields_along(model, path)[-1].related_model
        if end is None or root_model(end) is not root_model(model):
            problem = f"--links {path} does not lead from one {model._meta.label} to another."
            raise CommandError(f"{problem} {error or ''}".strip())


def _links(setting: Setting, options: dict[str, Any]) -> tuple[Report, list[tuple[str, Report]]]:
    links = read_links(setting.catalogue, options["links"], pins=options["pins"])
    report = report_on(LinksTrial(setting, links, options["links"]), tuning=options["tune"])
    return {"links": report}, [("{held_back:,} links of {cases:,} items".format(**report), report)]


def _behaviour(
    setting: Setting, options: dict[str, Any]
) -> tuple[Report, list[tuple[str, Report]]]:
    recommender, activity = setting.catalogue.recommender, setting.activity
    order = options["split"] or ("newest" if recommender.fans.has_times else "random")
    trial = FavouritesTrial(setting, activity.people.counting.histories, newest=order == "newest")
    report = report_on(trial, tuning=options["tune"])
    report |= {"split": order, "users": report["cases"], "next_item": {}}
    held = "{held_back:,} favourites of {users:,} users ({split})".format(**report)
    parts = [(held, report)] if report["held_back"] or not activity.groups else []
    for position, groups in activity.groups.items():
        feature = repr(recommender.features[position])
        found = report_on(
            NextItemTrial(setting, position, groups.histories), tuning=options["tune"]
        )
        report["next_item"][feature] = found
        parts.append((f"{found['cases']:,} next items of {feature}", found))
    return report, parts

"""What both commands share: choosing models and threads."""

import gc
from argparse import ArgumentTypeError
from typing import Any

from django.core.management import BaseCommand, CommandError, CommandParser

from django_jaccard_rec.recommenders import Recommender
from django_jaccard_rec.registry import (
    NotRegistered,
    model_by_label,
    recommender_for,
    recommenders,
    recommenders_of,
)


def positive(text: str) -> int:
    if not text.strip().isdecimal() or int(text) < 1:
        raise ArgumentTypeError(f"expected a whole number of 1 or more, got {text!r}")
    return int(text)


def _labelled(label: str) -> list[Recommender]:
    """A model's label stands for all its lists, and "shop.Product:bought" for one."""
    found = [] if ":" in label else recommenders_of(model_by_label(label))
    return found or [recommender_for(label)]


class RecommenderCommand(BaseCommand):
    def run_from_argv(self, argv: list[str]) -> None:
        # The process is ours. Numba and millions of rows would keep the collector busy for
        # nothing, and once more at exit.
        gc.set_threshold(100_000)
        super().run_from_argv(argv)
        gc.freeze()

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument(
            "labels", nargs="*", metavar="app_label.Model", help="Default: every registered model."
        )
        parser.add_argument("--threads", type=positive, help="Cores to use. Default: all.")

    def chosen(self, options: dict[str, Any]) -> list[Recommender]:
        if not recommenders:
            raise CommandError(
                "No model has a recommender. Declare one with @register(Post) in an installed "
                "app's recommenders.py."
            )
        try:
            labels = options["labels"]
            chosen = [each for label in labels for each in _labelled(label)]
            return list(dict.fromkeys(chosen or recommenders.values()))
        except NotRegistered as error:
            raise CommandError(error) from None

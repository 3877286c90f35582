import argparse
import multiprocessing
import os
import platform
import re
from importlib import import_module
from pathlib import Path

import django

SECTIONS = [
    "accuracy",
    "users",
    "next_items",
    "kernel",
    "command",
    "reading",
    "lists",
    "changes",
    "visits",
    "start",
    "scale",
    "views",
    "shapes",
    "variety",
    "freshness",
    "faults",
]


def parse_options():
    parser = argparse.ArgumentParser(prog="python -m tests.benchmarks")
    parser.add_argument("sections", nargs="*", help=f"Default: all of {', '.join(SECTIONS)}.")
    parser.add_argument("--data", type=Path, required=True, help="The folder of data sets.")
    parser.add_argument("--postgresql", metavar="URL", help="A server to create databases on.")
    parser.add_argument("--mariadb", metavar="URL", help="The same.")
    parser.add_argument("--threads", type=int, default=os.cpu_count())
    parser.add_argument("--rounds", type=int, default=3)
    parser.add_argument(
        "--only",
        type=re.compile,
        default="",
        metavar="REGEX",
        help="Only the rows whose names match, in accuracy, kernel, command, shapes and variety.",
    )
    parser.add_argument("--articles", type=int, default=20_000, help="How many long articles.")
    options = parser.parse_args()
    if unknown := set(options.sections) - set(SECTIONS):
        parser.error(f"no such section: {', '.join(unknown)}")
    options.data = options.data.resolve()
    given = {"PostgreSQL": options.postgresql, "MariaDB": options.mariadb}
    options.servers = {"SQLite": None} | {name: url for name, url in given.items() if url}
    return options


def run_section(name, options):
    if name == "faults":  # Its scenarios import models.
        os.environ.setdefault("DJANGO_SETTINGS_MODULE", "tests.settings")
        django.setup()
    import_module(f"tests.benchmarks.{name}").run(options)


if __name__ == "__main__":
    options = parse_options()
    print(f"Python {platform.python_version()}, {options.threads} threads\n", flush=True)
    for name in options.sections or SECTIONS:
        # A child's peak memory starts at its parent's, so no section may inherit another's.
        section = multiprocessing.get_context("fork").Process(
            target=run_section, args=(name, options)
        )
        section.start()
        section.join()
        if section.exitcode:
            raise SystemExit(f"The {name} section failed.")

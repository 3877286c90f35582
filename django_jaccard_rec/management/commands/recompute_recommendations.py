import re
import sys
import traceback
from typing import Any

from django.core.management import CommandError, CommandParser
from django.core.management.base import OutputWrapper

from django_jaccard_rec.limits import MAX_SHARDS
from django_jaccard_rec.management.base import RecommenderCommand
from django_jaccard_rec.pipeline.runs.progress import Progress
from django_jaccard_rec.pipeline.runs.records import Busy, describe, drop_broken_connections
from django_jaccard_rec.pipeline.runs.runner import Recomputer
from django_jaccard_rec.pipeline.runs.watch import watch

_STILL_SERVED = "Lists that were not replaced are still served."


def _shard(text: str) -> tuple[int, int]:
    match = re.fullmatch(r"\s*(\d{1,6})\s*/\s*(\d{1,6})\s*", text)
    if not match or not 1 <= int(match[1]) <= int(match[2]) <= MAX_SHARDS:
        raise CommandError(
            f"--shard takes I/N, such as 2/8, with I from 1 to N and N at most {MAX_SHARDS}, "
            f"not {text!r}."
        )
    return int(match[1]), int(match[2])


class Command(RecommenderCommand):
    help = "Compute and store related items, similar users and recommendations."

    def add_arguments(self, parser: CommandParser) -> None:
        super().add_arguments(parser)
        mode = parser.add_mutually_exclusive_group()
        mode.add_argument(
            "--changed", action="store_true", help="Refresh only what changes have reached."
        )
        mode.add_argument(
            "--watch", action="store_true", help="Keep running, and refresh as changes arrive."
        )
        mode.add_argument("--shard", metavar="I/N", help="Do the Ith of N parts of a full run.")

    def handle(self, *args: Any, **options: Any) -> None:
        try:
            self._recompute(options)
        except KeyboardInterrupt:
            raise CommandError(f"Interrupted. {_STILL_SERVED}", returncode=130) from None

    def _recompute(self, options: dict[str, Any]) -> None:
        shard = (1, 1) if options["shard"] is None else _shard(options["shard"])
        self._traceback = options["traceback"]
        # Without a line ending of its own, since progress bars redraw one line.
        stream: Any = OutputWrapper(options.get("stdout") or sys.stdout, ending="")
        progress = Progress(stream if options["verbosity"] else None)
        recomputers = [
            Recomputer(each, threads=options["threads"], progress=progress, warm=options["watch"])
            for each in self.chosen(options)
        ]
        if options["watch"]:
            progress.say("Watching for changes. Stop with Ctrl-C or SIGTERM.")
            watch(recomputers, self._report)
            progress.say("Stopped.")
            return

        failed = []
        for recomputer in recomputers:
            try:
                if options["changed"]:
                    self._refresh_changed(recomputer, progress)
                else:
                    recomputer.run(shard=shard)
            except Exception as error:
                self._report(recomputer.label, error)
                drop_broken_connections()
                failed.append(recomputer.label)
        if failed:
            raise CommandError(f"Failed for {', '.join(failed)}. {_STILL_SERVED}")

    def _refresh_changed(self, recomputer: Recomputer, progress: Progress) -> None:
        try:
            if not recomputer.refresh():
                progress.say(f"{recomputer.label}: nothing has changed")
        except Busy as busy:
            progress.say(f"{recomputer.label}: {busy}; changes are kept for the next run")

    def _report(self, label: str, error: Exception) -> None:
        if self._traceback:
            self.stderr.write("".join(traceback.format_exception(error)))
        self.stderr.write(f"{label}: failed with {describe(error)}")

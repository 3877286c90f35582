"""The scenarios of `tests.faults` at their full counts. Nothing here is timed."""

from collections import defaultdict
from pathlib import Path

from tests.benchmarks.report import table
from tests.faults import fanout, hammer, kills, outages, overlaps, watching
from tests.faults.host import hosting
from tests.faults.readonly import run_read_only
from tests.faults.servers import Unavailable, private_site, redis
from tests.sandbox.site import new_site

ITEMS = 2000


def run(options):
    found = defaultdict(dict)
    for database, url in options.servers.items():
        for group in (_generated, _tate, _private):
            try:
                for scenario, counts in group(url, options):
                    for name, count in counts.items():
                        found[scenario].setdefault(name, {})[database] = count
            except Unavailable as reason:
                print(f"{database}: some scenarios were skipped, since {reason}.")
    rows = [
        ["" if number else scenario, name, *(counts.get(each, "–") for each in options.servers)]
        for scenario, names in found.items()
        for number, (name, counts) in enumerate(names.items())
    ]
    table(["scenario", "count", *options.servers], rows)


def _generated(url, options):
    with new_site(url) as site:
        site.call("tests.faults.store.populate", items=ITEMS)
        with hosting(site) as play:
            yield "kill -9, at random", play(kills.kill_runs, rounds=50)
            yield "kill -9, inside a write", play(kills.kill_runs, rounds=6, aimed=True)
            yield "kill -9, while keeping data", play(kills.kill_while_keeping, rounds=12)
            yield "runs started together", play(overlaps.start_together, rounds=6)
            yield "older run paused", play(overlaps.pause_the_older_run, rounds=2)
            yield "older run loses its lock", play(overlaps.overtake_the_older_run, rounds=6)
            yield "exception in get_queryset", play(outages.raise_in_get_queryset)
            if url:
                for level in overlaps.ISOLATION_LEVELS:
                    yield f"shards in step, {level}", play(overlaps.write_in_step, isolation=level)
                yield "lost connection", play(outages.lose_the_connection, rounds=4)
            if url and url.startswith("postgres"):
                with redis() as broker:
                    faults = ["child", "worker", "poison", "exception"]
                    for fault, outcome in play(
                        fanout.fan_out, broker=broker, faults=faults
                    ).items():
                        yield f"Celery, {fault}", outcome
        if not url:
            yield "read-only install and home", run_read_only(site)


def _tate(url, options):
    with new_site(url, features=["tags"]) as site:
        site.call("tests.sandbox.data.load", folder=str(Path(options.data, "tate").resolve()))
        with hosting(site) as play:
            yield "hammering tate", play(hammer.hammer, rounds=2, small_batches=False)
            atomic = {"atomic_requests": True, "transaction_mode": "IMMEDIATE"}
            counts = play(hammer.hammer, rounds=1, small_batches=False, **atomic)
            yield "the same, ATOMIC_REQUESTS", counts


def _private(url, options):
    with private_site(url) as (site, folder, server):
        site.call("tests.faults.store.populate", items=ITEMS // 4)
        with hosting(site) as play:
            yield "full disk", play(outages.fill_the_disk, folder=folder, server=server)
            if server:
                counts = play(watching.outlive_outages, rounds=3, server=server)
                yield "database restart under --watch", counts

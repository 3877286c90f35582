"""The whole command, from process start to exit, beside pipelines built on the peers."""

from functools import partial

from tests.benchmarks.report import RECOMPUTE, call, cost_of, full_run, in_turn, table, times
from tests.sandbox.site import new_site

RIVALS = ["taggit", "tests.benchmarks.rivals"]


def run(options):
    table(["Whole command", "this app", "peer", "its cost", "ratio"], _rows(options))


def _rows(options):
    def peer(site, function, **keywords):
        site.call("tests.benchmarks.inside.empty_tables", labels=["rivals.Pair"])
        function = f"tests.benchmarks.pipelines.{function}"
        return cost_of(
            site.declaring(apps=RIVALS), *call(function, threads=options.threads, **keywords)
        )

    for database, server in options.servers.items():
        if database == "MariaDB":
            continue
        with new_site(server, apps=RIVALS, features=["tags"]) as site:
            site.call("tests.sandbox.data.load", folder=str(options.data / "tate"))
            plain = site.declaring(plain=True)
            site.python(*RECOMPUTE)  # Compiles the kernels, if need be.
            contenders = [
                partial(full_run, site, options),
                partial(full_run, plain, options),
                partial(peer, site, "related_by_tags", fast=False),
                partial(peer, site, "related_by_tags", fast=True),
            ]
            weighted, ours, *peers = in_turn(contenders, options.rounds)
            site.call("tests.benchmarks.pipelines.compare_with_stored")
        fast_way = "`COPY`" if server else "`executemany`"
        for way, cost in zip(["`bulk_create`", fast_way], peers, strict=True):
            ratio = times(cost.seconds, max(ours.seconds, weighted.seconds))
            both = f"{weighted} (plain: {ours.seconds:.3g} s)"
            yield f"tate tags, {database}", both, f"similaripy + {way}", cost, ratio

        with new_site(server, apps=RIVALS) as site:
            site.call(
                "tests.sandbox.data.load", folder=str(options.data / "gowalla"), favourites="train"
            )
            contenders = [
                partial(full_run, site, options),
                partial(peer, site, "recommended_by_als"),
            ]
            ours, als = in_turn(contenders, options.rounds)
        ratio = times(als.seconds, ours.seconds)
        yield f"gowalla, {database}", ours, f"implicit ALS + {fast_way}", als, ratio

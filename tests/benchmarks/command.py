"""The whole command, from process start to exit, beside pipelines built on the peers."""

from functools import partial

from tests.benchmarks.report import RECOMPUTE, call, cost_of, full_run, in_turn, table, times
from tests.sandbox.site import new_site

RIVALS = ["taggit", "tests.benchmarks.rivals"]


def run(options):
    table(["Whole command", "this app", "peer", "its cost", "ratio"], _rows(options))


def _rows(options):
    cases = {
        "tate tags": _tags,
        "gowalla": _users,
        f"{options.articles:,} long articles": _articles,
    }
    for database, server in options.servers.items():
        for case, compare in cases.items():
            if database != "MariaDB" and options.only.search(name := f"{case}, {database}"):
                with new_site(server, apps=RIVALS) as site:
                    fast_way = "`COPY`" if server else "`executemany`"
                    yield from ((name, *row) for row in compare(site, options, fast_way))


def _peer(site, options, function, **keywords):
    site.call("tests.benchmarks.inside.empty_tables", labels=["rivals.Pair"])
    function = f"tests.benchmarks.pipelines.{function}"
    return cost_of(site, *call(function, threads=options.threads, **keywords))


def _tags(site, options, fast_way):
    site = site.declaring(features=["tags"])
    site.call("tests.sandbox.data.load", folder=str(options.data / "tate"))
    site.python(*RECOMPUTE)  # Compiles the kernels, if need be.
    contenders = [
        partial(full_run, site, options),
        partial(full_run, site.declaring(plain=True), options),
        partial(_peer, site, options, "related_by_tags", fast=False),
        partial(_peer, site, options, "related_by_tags", fast=True),
    ]
    weighted, ours, *peers = in_turn(contenders, options.rounds)
    site.call("tests.benchmarks.pipelines.compare_with_stored")
    for way, cost in zip(["`bulk_create`", fast_way], peers, strict=True):
        ratio = times(cost.seconds, max(ours.seconds, weighted.seconds))
        yield f"{weighted} (plain: {ours.seconds:.3g} s)", f"similaripy + {way}", cost, ratio


def _users(site, options, fast_way):
    site.call("tests.sandbox.data.load", folder=str(options.data / "gowalla"), favourites="train")
    yield _against(site, options, f"implicit ALS + {fast_way}", "recommended_by_als")


def _articles(site, options, fast_way):
    folders = [str(options.data / name) for name in ("rust-blog", "peps")]
    site.call("tests.sandbox.data.compose_articles", folders=folders, items=options.articles)
    name = "scikit-learn TF-IDF + sparse_dot_topn, nothing stored"
    yield _against(site.declaring(features=["tags", "text"]), options, name, "related_by_tf_idf")


def _against(site, options, name, function):
    site.python(*RECOMPUTE)
    contenders = [partial(full_run, site, options), partial(_peer, site, options, function)]
    ours, theirs = in_turn(contenders, options.rounds)
    return ours, name, theirs, times(theirs.seconds, ours.seconds)

"""Ten million page views: the whole command, against a tenth of them and against a peer."""

from functools import partial

from tests.benchmarks.next_items import APP
from tests.benchmarks.report import RECOMPUTE, call, cost_of, in_turn, table, times
from tests.sandbox.site import new_site

ITEMS, VIEWS = 100_000, 10_000_000


def run(options):
    headings = ["Views", "a tenth", "10 million", "ratio", "ORM + implicit item kNN", "ratio"]
    servers = ((name, url) for name, url in options.servers.items() if name != "MariaDB")
    table(headings, (_row(*server, options) for server in servers))


def _row(database, server, options):
    apps = [APP, "taggit", "tests.benchmarks.rivals"]
    declared = {"apps": apps, "following": "visits", "titles": False}  # The peer reads none either.

    def ours(site):
        site.call("tests.benchmarks.inside.empty_store")
        return cost_of(site, *RECOMPUTE, "sandbox.Item:visits", "--threads", str(options.threads))

    def theirs(site):
        site.call("tests.benchmarks.inside.empty_tables", labels=["rivals.Pair"])
        return cost_of(site, *call(f"{APP}.peers.related_by_views", threads=options.threads))

    with new_site(server, **declared) as small, new_site(server, **declared) as large:
        small.call(f"{APP}.data.generate_views", items=ITEMS // 10, views=VIEWS // 10)
        large.call(f"{APP}.data.generate_views", items=ITEMS, views=VIEWS)
        ours(small)  # Compiles the kernels.
        contenders = [partial(ours, small), partial(ours, large), partial(theirs, large)]
        tenth, whole, peer = in_turn(contenders, options.rounds)
    growth, lead = times(whole.seconds, tenth.seconds), times(peer.seconds, whole.seconds)
    return [database, tenth, whole, growth, peer, lead]

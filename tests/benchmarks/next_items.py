"""Hit@20 for the next item of a visit or an order, through `recommended_from`."""

import random
from functools import partial
from statistics import mean

from scipy import sparse

from tests.benchmarks.orders import peers
from tests.benchmarks.report import RECOMPUTE, table
from tests.benchmarks.sparse import matrix
from tests.sandbox.files import read_rows
from tests.sandbox.site import new_site

APP = "tests.benchmarks.orders"
SETS = {"diginetica": "visits", "online-retail": "orders"}
CASES, CASES_PER_CALL = 5000, 1000
PEERS = {
    "most popular": peers.most_popular,
    "item kNN": peers.item_knn,
    "session kNN": peers.session_knn,
    "EASE": peers.ease,
    "implicit ALS": peers.als,
}
# EASE inverts a matrix of items by items.
MOST_ITEMS_FOR_EASE = 10_000


def run(options):
    rows = map(partial(_row, options.data), SETS)
    table(["Next item, hit@20", "Recommender", *PEERS, "estimates"], rows)


def cases_of(folder, name):
    groups = {}
    for group, item, *_ in read_rows(folder, f"test_{name}"):
        groups.setdefault(group, {})[int(item)] = None
    lists = map(list, groups.values())
    cases = [(items[:at], items[at]) for items in lists for at in range(1, min(len(items), 21))]
    return zip(*random.Random(0).sample(cases, CASES), strict=True)


def ours(folder, name, histories):
    with new_site(apps=[APP], following=name) as site:
        site.call(f"{APP}.data.load_groups", folder=str(folder), name=name)
        site.python(*RECOMPUTE, f"sandbox.Item:{name}")
        lists = []
        for start in range(0, CASES, CASES_PER_CALL):
            some = histories[start : start + CASES_PER_CALL]
            lists += site.call(f"{APP}.data.following", name=name, histories=some)
        return lists, site.call(f"{APP}.data.estimates")


def _row(data, data_set):
    folder, name = data / data_set, SETS[data_set]
    histories, answers = cases_of(folder, name)

    def hits(lists):
        return f"{mean(answer in each for answer, each in zip(answers, lists, strict=True)):.4f}"

    count = len(read_rows(folder, "items")) + 1
    ones = matrix([(int(row[1]), row[0]) for row in read_rows(folder, name)], count).T.tocsr()
    queries = sparse.lil_matrix((CASES, count))
    for case, history in enumerate(histories):
        queries[case, history] = [0.7**back for back in reversed(range(len(history)))]
    theirs = [
        "too large"
        if peer is peers.ease and count > MOST_ITEMS_FOR_EASE
        else hits(peers.top(peer(ones), queries.tocsr()))
        for peer in PEERS.values()
    ]
    lists, estimates = ours(folder, name, histories)
    return [data_set, hits(lists), *theirs, estimates]

"""Recall@20 of users' lists where favourites have times."""

import json
from statistics import mean

from tests.benchmarks.next_items import APP, PEERS
from tests.benchmarks.orders import peers
from tests.benchmarks.report import RECOMPUTE, table
from tests.benchmarks.sparse import matrix
from tests.sandbox.files import read_rows
from tests.sandbox.site import new_site


def run(options):
    names = [name.replace("session", "user") for name in PEERS]
    table(["Users, recall@20", "Recommender", *names, "estimates"], [_retail(options.data)])
    headings = ["`evaluate_recommendations`, se-travel-2012", "recall@20", "standard error"]
    table(headings, _evaluated(options.data / "se-travel-2012"))


def ours(folder, users):
    with new_site(apps=[APP]) as site:
        site.call(f"{APP}.data.load_favourites", folder=str(folder), name="train")
        site.python(*RECOMPUTE, "sandbox.Item")
        return site.call(f"{APP}.data.recommended", users=users), site.call(f"{APP}.data.estimates")


def _retail(data):
    folder, truth = data / "online-retail", {}
    for user, item, *_ in read_rows(folder, "test"):
        truth.setdefault(int(user), set()).add(int(item))

    def recall(lists):
        pairs = zip(truth.values(), lists, strict=True)
        return f"{mean(len(items.intersection(each)) / len(items) for items, each in pairs):.4f}"

    pairs = [(int(user), int(item)) for user, item, _ in read_rows(folder, "train")]
    ones = matrix(pairs, max(max(pairs)[0], *truth) + 1)
    theirs = [recall(peers.top(peer(ones), ones[list(truth)])) for peer in PEERS.values()]
    lists, estimates = ours(folder, list(truth))
    return [folder.name, recall(lists), *theirs, estimates]


def _evaluated(folder):
    with new_site(apps=[APP]) as site:
        site.call(f"{APP}.data.load_favourites", folder=str(folder), name="favourites")
        report = json.loads(site.manage("evaluate_recommendations", "sandbox.Item", "--json"))
    for name, figures in report["sandbox.Item"]["results"].items():
        yield name, f"{figures['recall']:.4f}", f"{figures['recall_error']:.4f}"

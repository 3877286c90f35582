"""Recall on public data: this app through its stored lists, and its peers on the same input."""

from collections import defaultdict
from statistics import mean

import numpy as np
from scipy import sparse

from tests.benchmarks.report import table
from tests.benchmarks.sparse import matrix
from tests.sandbox.files import read_rows
from tests.sandbox.site import new_site

# Recall@20 on the same split, as the papers report it. Not measured here.
PUBLISHED = {"gowalla": "LightGCN 0.183, UltraGCN 0.186 (published)"}


def run(options):
    rows = []
    for name in ("gowalla", "citeulike-a"):
        folder = options.data / name
        truth = _grouped((int(row[0]), int(row[1])) for row in read_rows(folder, "test"))
        ours = _ours(folder, "train", "RECOMMENDED", truth, 20)
        peer = f"implicit ALS {_als(folder, truth, options.threads):.4f}"
        peers = "; ".join(filter(None, [peer, PUBLISHED.get(name)]))
        rows.append([f"users, {name}, recall@20", *ours, peers])
    for name in ("se-travel-2012", "citeulike-a"):
        folder = options.data / name
        links = [(int(row[0]), int(row[1])) for row in read_rows(folder, "links")]
        truth = _grouped(pair for a, b in links if a != b for pair in [(a, b), (b, a)])
        ours = _ours(folder, "favourites", "RELATED", truth, 10)
        rows.append([f"items, {name}, recall@10", *ours, _item_peers(folder, truth)])
    table(["Accuracy", "Recommender", "PlainRecommender", "peers"], rows)


def _grouped(pairs):
    groups = defaultdict(set)
    for owner, item in pairs:
        groups[owner].add(item)
    return groups


def _recall(lists, truth, length):
    return mean(
        len(items.intersection(lists[o][:length])) / len(items) for o, items in truth.items()
    )


def _ours(folder, favourites, kind, truth, length):
    with new_site() as site:
        site.call("tests.sandbox.data.load", folder=str(folder), favourites=favourites)
        for plain in (False, True):
            site.declaring(plain=plain).manage("recompute_recommendations")
            lists = site.call("tests.benchmarks.inside.stored_lists", kind=kind)
            lists = defaultdict(list, {int(owner): keys for owner, keys in lists.items()})
            yield f"{_recall(lists, truth, length):.4f}"


def _als(folder, truth, threads):
    """The better of two settings, chosen on the test set, which favours the peer."""
    from tests.benchmarks.peers import als_top

    liked = matrix([(int(row[0]), int(row[1])) for row in read_rows(folder, "train")])
    settings = [{"regularization": 0.05, "alpha": 10}, {"regularization": 30, "alpha": 30}]
    return max(_recall(als_top(liked, threads, **each)[0].tolist(), truth, 20) for each in settings)


def _item_peers(folder, truth):
    from sklearn.feature_extraction.text import CountVectorizer, TfidfTransformer

    titles = ["", *(title for _, title in read_rows(folder, "items"))]
    words = CountVectorizer(stop_words="english", binary=True).fit_transform(titles)
    tags = matrix([(int(item), tag) for item, tag in read_rows(folder, "tags")], len(titles))
    fans = matrix([(int(row[1]), row[0]) for row in read_rows(folder, "favourites")], len(titles))

    def recall(features):
        lists = {}
        for owner in truth:
            scores = features @ features[owner].toarray().ravel()
            scores[owner] = 0
            best = np.argsort(-scores, kind="stable")[:10]
            lists[owner] = best[scores[best] > 0].tolist()
        return _recall(lists, truth, 10)

    tf_idf = max(
        recall(TfidfTransformer().fit_transform(sparse.hstack(parts)).tocsr())
        for parts in ([tags, words], [tags, words, fans])
    )
    return f"TF-IDF cosine {tf_idf:.4f}; shared-tag count {recall(tags):.4f}"

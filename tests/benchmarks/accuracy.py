"""Recall on public data: this app through its stored lists, and its peers on the same input."""

from collections import defaultdict
from itertools import chain
from statistics import mean

import numpy as np
from scipy import sparse

from tests.benchmarks.report import table
from tests.benchmarks.sparse import matrix
from tests.sandbox.files import read_rows
from tests.sandbox.site import new_site

ARTICLES = {
    'Words("title", "body")': {"features": ["tags", "text"]},
    'Words("title"), Words("body")': {"features": ["tags", "title", "body"]},
    "with date_field": {"features": ["tags", "text"], "date_field": "published_at"},
}
TITLES = {'Words("title"), Fans()': {}}
SETS = {"rust-blog": ARTICLES, "peps": ARTICLES, "se-travel-2012": TITLES, "citeulike-a": TITLES}


# Recall@20 on the same split, as the papers report it. Not measured here.
PUBLISHED = {"gowalla": "; LightGCN 0.183, UltraGCN 0.186 (published)"}


def run(options):
    rows = chain(_item_rows(options), _user_rows(options))
    table(["Accuracy", "Recommender", "PlainRecommender", "peers"], rows)


def _user_rows(options):
    for name in ("gowalla", "citeulike-a"):
        if options.only.search(row := f"users, {name}, recall@20"):
            folder = options.data / name
            truth = _grouped((int(row[0]), int(row[1])) for row in read_rows(folder, "test"))
            with new_site() as site:
                site.call("tests.sandbox.data.load", folder=str(folder), favourites="train")
                ours = list(_ours(site, "RECOMMENDED", truth, 20))
            als = _als(folder, truth, options.threads)
            yield row, *ours, f"implicit ALS {als:.4f}{PUBLISHED.get(name, '')}"


def _item_rows(options):
    for name, declarations in SETS.items():
        if not options.only.search(f"items, {name}"):
            continue
        folder = options.data / name
        links = [(int(row[0]), int(row[1])) for row in read_rows(folder, "links")]
        truth = _grouped(pair for a, b in links if a != b for pair in [(a, b), (b, a)])
        peers = (_article_peers if declarations is ARTICLES else _title_peers)(folder, truth)
        peers = "; ".join(f"{peer} {recall:.4f}" for peer, recall in peers.items())
        with new_site() as site:
            site.call("tests.sandbox.data.load", folder=str(folder))
            for label, declared in declarations.items():
                ours = _ours(site.declaring(**declared), "RELATED", truth, 10)
                yield f"items, {name}, {label}, recall@10", *ours, peers


def _grouped(pairs):
    groups = defaultdict(set)
    for owner, item in pairs:
        groups[owner].add(item)
    return groups


def _recall(lists, truth, length=10):
    return mean(
        len(items.intersection(lists[o][:length])) / len(items) for o, items in truth.items()
    )


def _ours(site, kind, truth, length):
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


def _recall_of(queries, items, truth):
    """Of ranking by dot product."""
    lists = {}
    for owner in truth:
        scores = items @ queries[owner].toarray().ravel()
        scores[owner] = 0
        best = np.flatnonzero(scores >= max(np.partition(scores, -10)[-10], 1e-12))
        lists[owner] = best[np.argsort(-scores[best], kind="stable")].tolist()
    return _recall(lists, truth)


def _title_peers(folder, truth):
    from sklearn.feature_extraction.text import CountVectorizer, TfidfTransformer

    titles = ["", *(title for _, title in read_rows(folder, "items"))]
    words = CountVectorizer(stop_words="english", binary=True).fit_transform(titles)
    tags = matrix([(int(item), tag) for item, tag in read_rows(folder, "tags")], len(titles))
    fans = matrix([(int(row[1]), row[0]) for row in read_rows(folder, "favourites")], len(titles))
    settings = ([tags, words], [tags, words, fans])
    vectors = [TfidfTransformer().fit_transform(sparse.hstack(each)).tocsr() for each in settings]
    return {
        "TF-IDF cosine": max(_recall_of(each, each, truth) for each in vectors),
        "shared-tag count": _recall_of(tags, tags, truth),
    }


def _article_peers(folder, truth):
    """Each gets the better of words and stems on the test data, which favours the peers."""
    from sklearn.feature_extraction.text import CountVectorizer, TfidfTransformer
    from Stemmer import Stemmer

    texts = ["", *(f"{row[1]}\n{row[2]}" for row in read_rows(folder, "items"))]
    words, stems = CountVectorizer(stop_words="english").build_analyzer(), Stemmer("en").stemWords
    counts = [
        CountVectorizer(analyzer=analyzer, dtype=float).fit_transform(texts)
        for analyzer in (words, lambda text: stems(words(text)))
    ]
    vectors = [TfidfTransformer(sublinear_tf=True).fit_transform(each) for each in counts]
    return {
        "sublinear TF-IDF": max(_recall_of(each, each, truth) for each in vectors),
        "more-like-this": max(_recall_of(*_more_like_this(each), truth) for each in counts),
    }


def _more_like_this(counts, terms=25, k1=1.2, b=0.75):
    """Queries of each text's best terms by tf·idf, and the BM25 weights that they meet."""
    holders, lengths = counts.getnnz(axis=0), np.asarray(counts.sum(axis=1)).ravel()
    idf = np.log1p((counts.shape[0] - holders + 0.5) / (holders + 0.5))
    damping = (k1 * (1 - b + b * lengths / lengths.mean())).repeat(counts.getnnz(axis=1))
    weights, queries = counts.copy(), counts.copy()
    weights.data = idf[counts.indices] * counts.data * (k1 + 1) / (counts.data + damping)
    queries.data *= (idf * (holders > 1))[counts.indices]
    for row in np.split(queries.data, queries.indptr[1:-1]):
        row[np.argsort(-row, kind="stable")[terms:]] = 0
    return queries.sign(), weights

"""Recall of related items on public data: this app through its stored lists, and its peers."""

from collections import defaultdict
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


def run(options):
    table(["Related items, recall@10", "Recommender", "PlainRecommender", "peers"], _rows(options))


def _rows(options):
    for name, declarations in SETS.items():
        if not options.only.search(name):
            continue
        folder, truth = options.data / name, defaultdict(set)
        for a, b in ((int(row[0]), int(row[1])) for row in read_rows(folder, "links")):
            if a != b:
                truth[a].add(b)
                truth[b].add(a)
        peers = (_article_peers if declarations is ARTICLES else _title_peers)(folder, truth)
        peers = "; ".join(f"{peer} {recall:.4f}" for peer, recall in peers.items())
        with new_site() as site:
            site.call("tests.sandbox.data.load", folder=str(folder))
            for label, declared in declarations.items():
                sites = [site.declaring(plain=plain, **declared) for plain in (False, True)]
                yield f"{name}, {label}", *(f"{_ours(each, truth):.4f}" for each in sites), peers


def _recall(lists, truth):
    return mean(len(items.intersection(lists[o][:10])) / len(items) for o, items in truth.items())


def _ours(site, truth):
    site.manage("recompute_recommendations")
    lists = site.call("tests.benchmarks.inside.stored_lists", kind="RELATED")
    return _recall({int(owner): keys for owner, keys in lists.items()}, truth)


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

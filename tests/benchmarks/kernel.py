"""Top-k search with index building, from a sparse matrix in memory."""

import json
import tempfile
from functools import partial

from tests.benchmarks.report import call, in_turn, measured, table, times
from tests.sandbox.site import Site

CASES = {
    "tate tags": ("tate", ["tags"], 20),
    "100,000 items, 2–7 Zipf tags": (None, [], 20),
    "tate tags + words": ("tate", ["tags", "words"], 20),
    "citeulike-a tags + words": ("citeulike-a", ["tags", "words"], 20),
    "habr-ru words": ("habr-ru", ["words"], 20),
    "gowalla users, k = 200": ("gowalla", ["favourites"], 200),
}
CONTENDERS = ["this app", "similaripy", "sparse_dot_topn"]


def run(options):
    table(["Kernel", *CONTENDERS, "against the faster"], _rows(options))


def _rows(options):
    site = Site("sqlite://:memory:")

    def timed(**keywords):
        out, cost = measured(site, *call(f"{__name__}.search", threads=options.threads, **keywords))
        return cost._replace(seconds=json.loads(out))

    for case, (name, parts, length) in CASES.items():
        if not options.only.search(case):
            continue
        with tempfile.TemporaryDirectory() as scratch:
            folder = name and str(options.data / name)
            site.call(f"{__name__}.prepare", scratch=scratch, folder=folder, parts=parts)
            contenders = [partial(timed, who=w, scratch=scratch, length=length) for w in CONTENDERS]
            ours, *peers = in_turn(contenders, options.rounds)
            site.call(f"{__name__}.compare", scratch=scratch, length=length)
        yield case, ours, *peers, times(min(peer.seconds for peer in peers), ours.seconds)


def prepare(scratch, folder, parts):
    import numpy as np
    from scipy import sparse

    from django_jaccard_rec.features import Words
    from django_jaccard_rec.pipeline.data.texts import Lexicon
    from tests.benchmarks.sparse import matrix, without_empty_rows
    from tests.sandbox.data import zipf_tags
    from tests.sandbox.files import read_rows

    pairs = []
    if folder is None:
        items, tags = zipf_tags(np.random.default_rng(0), 100_000)
        pairs += zip(items.tolist(), tags.tolist(), strict=True)
    if "tags" in parts:
        pairs += [(int(item), f"#{tag}") for item, tag in read_rows(folder, "tags")]
    if "words" in parts:
        texts = [(int(n), 0, "auto", title) for n, title in read_rows(folder, "items")]
        lexicon = Lexicon(Words("title"))
        starts, words = lexicon.split(texts)
        items = np.array([text[0] for text in texts]).repeat(np.diff(starts))
        stems = zip(items.tolist(), lexicon.stems[words].tolist(), strict=True)
        pairs += [(item, str(stem)) for item, stem in stems if stem >= 0]
    if "favourites" in parts:
        pairs += [(int(user), int(item)) for user, item in read_rows(folder, "train")]
    sparse.save_npz(f"{scratch}/ones.npz", without_empty_rows(matrix(pairs))[0], compressed=False)


def _ours(ones, length, threads):
    import numpy as np

    from django_jaccard_rec.engine.items import ItemSpace
    from django_jaccard_rec.engine.sets import Sets
    from django_jaccard_rec.engine.weighing import FeatureTerms
    from django_jaccard_rec.scoring import TEXTBOOK

    rows = np.arange(ones.shape[0])
    feature = FeatureTerms(1, Sets(ones.indptr.astype(np.int64), ones.indices))
    space = ItemSpace([feature], np.zeros(len(rows), np.int32), TEXTBOOK)
    return list(space.related(rows, length, threads, lambda lists: lists))


def search(who, scratch, length, threads):
    """Median seconds of three calls, after one that imports and loads compiled code."""
    from scipy import sparse

    from tests.benchmarks import peers
    from tests.benchmarks.inside import median_seconds

    top = _ours if who == "this app" else getattr(peers, f"{who}_top")
    ones = sparse.load_npz(f"{scratch}/ones.npz")
    top(ones, length, threads)
    return median_seconds(lambda _: top(ones, length, threads), range(3))


def compare(scratch, length):
    """The same scores as similaripy, whose lists include the item itself."""
    import numpy as np
    from scipy import sparse

    from tests.benchmarks.peers import similaripy_top

    ones = sparse.load_npz(f"{scratch}/ones.npz")
    theirs = similaripy_top(ones, length + 1, 0)
    for lists in _ours(ones, length, 2):
        for row, scores in zip(lists.owners, lists.scores, strict=True):
            other = np.sort(theirs.data[theirs.indptr[row] : theirs.indptr[row + 1]])[::-1][1:]
            assert np.allclose(scores[scores > 0], other[other > 0], rtol=1e-5), row

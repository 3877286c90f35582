"""Whole pipelines built on the peers: read with the ORM, compute, store a row per pair."""

import numpy as np
from django.db import connection, transaction

from django_jaccard_rec.models import Favourite, TaggedItem
from tests.benchmarks.peers import als_top, similaripy_top
from tests.benchmarks.rivals.models import Pair
from tests.benchmarks.sparse import matrix, without_empty_rows
from tests.sandbox.models import Item


def related_by_tags(threads, fast):
    ones, keys = without_empty_rows(matrix(TaggedItem.objects.values_list("object_int", "tag_id")))
    top = similaripy_top(ones, 21, threads).tocoo()
    others = (top.row != top.col) & (top.data > 0)
    _store(keys[top.row[others]], keys[top.col[others]], top.data[others], fast)


def related_by_tf_idf(threads):
    """Nothing is stored, which favours the peer."""
    from sklearn.feature_extraction.text import TfidfVectorizer
    from sparse_dot_topn import sp_matmul_topn

    texts = map("\n".join, Item.objects.values_list("title", "body"))
    vectorizer = TfidfVectorizer(stop_words="english", sublinear_tf=True, dtype=np.float32)
    vectors = vectorizer.fit_transform(texts)
    sp_matmul_topn(vectors, vectors.T.tocsr(), 21, sort=True, n_threads=threads)


def recommended_by_als(threads):
    items, scores = als_top(matrix(Favourite.objects.values_list("user_id", "object_int")), threads)
    _store(np.arange(len(items)).repeat(20), items.ravel(), scores.ravel(), fast=True)


@transaction.atomic
def _store(sources, targets, scores, fast):
    rows = zip(sources.tolist(), targets.tolist(), scores.tolist(), strict=True)
    table = f"{Pair._meta.db_table} (source, target, score)"
    if not fast:
        pairs = [Pair(source=source, target=target, score=score) for source, target, score in rows]
        Pair.objects.bulk_create(pairs, batch_size=5000)
    elif connection.vendor == "postgresql":
        with connection.cursor() as cursor, cursor.copy(f"COPY {table} FROM STDIN") as copy:
            for row in rows:
                copy.write_row(row)
    else:
        with connection.cursor() as cursor:
            cursor.executemany(f"INSERT INTO {table} VALUES (%s, %s, %s)", list(rows))


def compare_with_stored():
    """The peer's scores are those that `PlainRecommender` stored."""
    from tests.pipeline.helpers import stored

    theirs = {}
    for source, score in Pair.objects.order_by("-score").values_list("source", "score"):
        theirs.setdefault(source, []).append(score)
    for owner, entries in stored(Item).items():
        assert np.allclose([score for _, score in entries], theirs.get(owner, [])[:20], rtol=1e-5)

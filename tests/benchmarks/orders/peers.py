"""Well-known methods. Each takes a 0/1 matrix and gives a function from queries to scores."""

import numpy as np
from scipy import sparse


def most_popular(ones):
    return lambda queries: np.tile(np.asarray(ones.sum(axis=0)), (queries.shape[0], 1))


def _unit_rows(ones):
    return sparse.diags(np.maximum(np.diff(ones.indptr), 1) ** -0.5) @ ones


def item_knn(ones):
    """Cosine, between all pairs."""
    items = _unit_rows(ones.T.tocsr())
    similar = items @ items.T
    return lambda queries: (queries @ similar).toarray()


def session_knn(ones, neighbours=200):
    """The votes of the nearest rows by cosine."""
    holders = _unit_rows(ones).T.tocsr()

    def scores(queries):
        near = queries @ holders
        for row in np.split(near.data, near.indptr[1:-1]):
            row[np.argsort(-row)[neighbours:]] = 0
        near.eliminate_zeros()
        return (near @ ones).toarray()

    return scores


def ease(ones, regularization=500):
    """Steck, "Embarrassingly Shallow Autoencoders for Sparse Data", 2019."""
    inverse = np.linalg.inv((ones.T @ ones).toarray() + regularization * np.eye(ones.shape[1]))
    weights = inverse / -np.diag(inverse)
    return lambda queries: queries @ weights


def als(ones):
    from implicit.cpu.als import AlternatingLeastSquares
    from threadpoolctl import threadpool_limits

    with threadpool_limits(1, "blas"):
        model = AlternatingLeastSquares(64, 10, 5, random_state=0)
        model.fit(ones, show_progress=False)

    def scores(queries):
        users = model.recalculate_user(np.arange(queries.shape[0]), queries.astype(np.float32))
        return users @ model.item_factors.T

    return scores


def top(scores_of, queries, length=20):
    """For each query, the best items that it does not hold."""
    lists = []
    for start in range(0, queries.shape[0], 500):
        some = queries[start : start + 500]
        scores = scores_of(some)
        scores[some.nonzero()] = -np.inf
        lists += np.argpartition(-scores, length)[:, :length].tolist()
    return lists


def related_by_views(threads):
    """The whole pipeline: read with the ORM, implicit's item kNN, a row per pair by raw SQL."""
    from implicit.nearest_neighbours import CosineRecommender

    from django_jaccard_rec.models import Visit
    from tests.benchmarks.pipelines import _store

    views = np.array(list(Visit.objects.values_list("visit", "object_int")))
    visits = np.unique(views[:, 0], return_inverse=True)[1]
    ones = sparse.csr_matrix((np.ones(len(views)), (visits, views[:, 1])))
    ones.data[:] = 1
    model = CosineRecommender(K=21, num_threads=threads)
    model.fit(ones, show_progress=False)
    pairs = model.similarity.tocoo()
    others = pairs.row != pairs.col
    _store(pairs.row[others], pairs.col[others], pairs.data[others], fast=True)

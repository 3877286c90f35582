"""The libraries that a site would otherwise wire up, each used as its own docs advise."""

import numpy as np


def similaripy_top(ones, length, threads):
    import similaripy

    options = {"verbose": False, "format_output": "csr", "num_threads": threads}
    return similaripy.jaccard(ones, k=length, **options)


def sparse_dot_topn_top(ones, length, threads):
    """Cosine, since it has no Jaccard."""
    from sparse_dot_topn import sp_matmul_topn

    unit = ones.copy()
    lengths = np.diff(ones.indptr)
    unit.data /= np.sqrt(lengths, dtype=np.float32).repeat(lengths)
    return sp_matmul_topn(unit, unit.T.tocsr(), length, sort=True, n_threads=threads)


def als_top(liked, threads, regularization=0.05, alpha=10):
    """The top 20 items and their scores, for every row."""
    from implicit.cpu.als import AlternatingLeastSquares
    from threadpoolctl import threadpool_limits

    with threadpool_limits(1, "blas"):
        model = AlternatingLeastSquares(
            256, regularization, alpha, num_threads=threads, random_state=0
        )
        model.fit(liked, show_progress=False)
    with threadpool_limits(threads, "blas"):
        return model.recommend(np.arange(liked.shape[0]), liked, N=20)

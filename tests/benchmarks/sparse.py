import numpy as np
from scipy import sparse


def matrix(pairs, rows=None):
    """A 0/1 matrix of (row, column). Columns that are not numbers are numbered as they come."""
    owners, members = zip(*pairs, strict=True)
    if not isinstance(members[0], int):
        numbers = {}
        members = [numbers.setdefault(member, len(numbers)) for member in members]
    shape = (rows or max(owners) + 1, max(members) + 1)
    ones = sparse.csr_matrix((np.ones(len(owners), np.float32), (owners, members)), shape)
    ones.data[:] = 1
    return ones


def without_empty_rows(ones):
    """similaripy fails on them. Also returns the rows kept."""
    kept = np.flatnonzero(np.diff(ones.indptr))
    return ones[kept], kept

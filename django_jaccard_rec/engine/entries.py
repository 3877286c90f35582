"""Going through the entries of all lists at once. Negative ones index from the end."""

from django_jaccard_rec.engine.jit import kernel
from django_jaccard_rec.engine.ranking import NOBODY
from django_jaccard_rec.engine.sets import Array


@kernel
def renumber(entries: Array, moved: Array, renamed: Array, out: Array) -> None:
    """Copy each list to the line that its owner has `moved` to, with its entries `renamed`."""
    for owner in range(len(entries)):
        if moved[owner] != NOBODY:
            for place in range(entries.shape[1]):
                out[moved[owner], place] = renamed[entries[owner, place]]


@kernel
def find_holders(entries: Array, wanted: Array, out: Array) -> None:
    """By owner: whether its list has a `wanted` entry."""
    for owner in range(len(entries)):
        found = False
        for place in range(entries.shape[1]):
            found |= wanted[entries[owner, place]]
        out[owner] = found

"""Keeping the table of popular items."""

import numpy as np
from django.db import connections

from django_jaccard_rec.db.bulk import insert_rows
from django_jaccard_rec.db.keys import KeyIn, key_kind, type_id
from django_jaccard_rec.engine.sets import Array
from django_jaccard_rec.limits import MAX_COUNT
from django_jaccard_rec.models import PopularItem
from django_jaccard_rec.pipeline.data.catalogue import Catalogue
from django_jaccard_rec.pipeline.data.spaces import Spaces
from django_jaccard_rec.pipeline.storage.list_store import ROWS_PER_WRITE
from django_jaccard_rec.pipeline.storage.writer import Writer


def _most_favourited(fans: Array, partitions: Array) -> Array:
    """The rows with the most fans in each partition."""
    rows = np.flatnonzero(fans)
    rows = rows[np.lexsort((-fans[rows], partitions[rows]))]
    first_of_partition = partitions[rows].searchsorted(partitions[rows])
    best: Array = rows[np.arange(len(rows)) - first_of_partition < MAX_COUNT]
    return best


def store_popular(catalogue: Catalogue, spaces: Spaces, writer: Writer) -> None:
    model, fans = catalogue.recommender.model, catalogue.behaviour.fans.sets.lengths()
    column = key_kind(model).column
    wanted = {}
    if catalogue.recommender.uses_popular_items:
        rows = _most_favourited(fans, catalogue.partitions).tolist()
        wanted = {catalogue.items.keys[row]: int(fans[row]) for row in rows}
    table = PopularItem.objects.using(writer.using).filter(
        model=type_id(model), name=catalogue.recommender.name
    )
    stored = {key: (pk, count) for key, pk, count in table.values_list(column, "pk", "fans")}
    differing = [key for key in wanted | stored if wanted.get(key) != stored.get(key, (0, 0))[1]]

    field, connection = PopularItem._meta.get_field(column), connections[writer.using]
    prepare = field.get_db_prep_value  # type: ignore[union-attr]
    for start in range(0, len(differing), ROWS_PER_WRITE):
        keys = differing[start : start + ROWS_PER_WRITE]
        fresh = [
            (
                type_id(model),
                prepare(k, connection),
                catalogue.recommender.name,
                wanted[k],
                float(wanted[k]),
            )
            for k in keys
            if k in wanted
        ]
        with writer.transaction():
            table.filter(KeyIn("pk", [stored[key][0] for key in keys if key in stored])).delete()
            insert_rows(
                PopularItem, ["model", column, "name", "fans", "score"], fresh, using=writer.using
            )

"""The pairs of items that a site's authors or editors have called related."""

from collections.abc import Iterable
from itertools import chain
from typing import Any

from django.db import router

from django_jaccard_rec.db.keys import key_kind, link_type_id
from django_jaccard_rec.engine.ranking import NOBODY
from django_jaccard_rec.engine.sets import Array
from django_jaccard_rec.models import Override
from django_jaccard_rec.pipeline.data.catalogue import Catalogue


def read_links(catalogue: Catalogue, paths: list[str], *, pins: bool) -> Array:
    """A pair of rows on each line, from ORM paths between items and, if wanted, from pins."""
    recommender, model = catalogue.recommender, catalogue.recommender.model
    items = model._base_manager.using(router.db_for_write(model)).order_by()
    pairs: list[Iterable[Any]] = [items.values_list("pk", f"{path}__pk") for path in paths]
    keys: Iterable[Any] = chain.from_iterable(chain(*pairs))
    if pins:
        pinned = Override.objects.using(router.db_for_write(Override)).filter(
            source_type=link_type_id(model),
            content_type=link_type_id(model),
            name=recommender.name,
            action=Override.Action.PIN,
        )
        kind = key_kind(model)
        keys = chain(keys, *pinned.values_list(kind.source_column, kind.column))
    rows = catalogue.items.rows(list(keys)).reshape(-1, 2)
    links: Array = rows[(rows != NOBODY).all(axis=1)]
    return links

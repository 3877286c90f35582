from collections.abc import Iterable, Iterator
from functools import lru_cache

from django.db.models import Model

from django_jaccard_rec.models import Tag, TaggedItem
from django_jaccard_rec.tags.vocabulary import name_of, tag_ids
from django_jaccard_rec.text.tag_names import clean_name
from django_jaccard_rec.writing.links import Batch, import_links, insert_links, keep_tags

_NAMES_REMEMBERED = 100_000


def bulk_tag(pairs: Iterable[tuple[Model, Tag | str]]) -> None:
    """Import `pairs` of (object, name or `Tag`), skipping those that exist.

    After an error, such as an object that has no row, mend the input and import it all again.
    """
    remembered = lru_cache(_NAMES_REMEMBERED)(clean_name)
    spellings: dict[str, str] = {}

    def cleaned() -> Iterator[tuple[Model, str]]:
        for obj, tag in pairs:
            folded, shown = remembered(tag) if isinstance(tag, str) else clean_name(name_of(tag))
            if folded:
                spellings.setdefault(folded, shown)
                yield obj, folded

    def write(batch: Batch, using: str) -> None:
        keep_tags(using)
        ids = tag_ids(spellings, using)
        spellings.clear()
        for model, rows in batch.items():
            insert_links(TaggedItem, model, [(key, ids[folded]) for key, folded in rows], using)

    import_links(TaggedItem, cleaned(), write)

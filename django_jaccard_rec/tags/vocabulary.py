"""From names to tags, creating those that are new."""

from collections.abc import Iterable, Mapping
from itertools import count

from django_jaccard_rec.db.bulk import insert_rows
from django_jaccard_rec.db.keys import KeyIn
from django_jaccard_rec.db.transactions import ids_past_snapshot, inserting_in_turn
from django_jaccard_rec.models import Tag
from django_jaccard_rec.text.slugs import slug_for

_COLUMNS = ("folded", "name", "slug")


def name_of(tag: Tag | str) -> str:
    return str(tag.name) if isinstance(tag, Tag) else tag


def tag_ids(spellings: Mapping[str, str], using: str) -> dict[str, int]:
    """The id of each folded name's tag. Call it after `keep_tags`."""
    tags = Tag.objects.using(using).values_list("folded", "pk")

    def find(names: Iterable[str]) -> dict[str, int]:
        return dict(tags.filter(KeyIn("folded", names)))

    ids = find(spellings) if spellings else {}
    attempts = count()
    # A name is still missing after its insert when another tag holds its slug.
    while missing := sorted(spellings.keys() - ids.keys()):
        attempt = next(attempts)
        rows = [
            (folded, spellings[folded], slug_for(spellings[folded], attempt)) for folded in missing
        ]
        with inserting_in_turn(Tag, using):
            insert_rows(Tag, _COLUMNS, rows, using=using, ignore_conflicts=True, share_locks=True)
        ids |= find(missing)
        if attempt:
            ids |= ids_past_snapshot(Tag, "folded", sorted(set(missing) - ids.keys()), using)
    return ids

"""Changing tags themselves, wherever they are used."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager

from django.db import connections, router
from django.db.models import Count

from django_jaccard_rec.db.bulk import insert_rows
from django_jaccard_rec.db.keys import KeyIn
from django_jaccard_rec.models import Tag, TaggedItem
from django_jaccard_rec.models.tags import OldSlug
from django_jaccard_rec.text.slugs import has_suffix, slug_for
from django_jaccard_rec.text.tag_names import clean_names
from django_jaccard_rec.writing.links import editing_tags

_ITEM_COLUMNS = ("content_type", "object_int", "object_uuid", "object_text")


def rename_tag(tag: Tag | str, name: str) -> Tag:
    """Rename `tag`, a `Tag` or its name, on every item, and return it.

    `name` is the new name or spelling. A new name brings a new slug, and the old slug still finds
    the tag. If another tag has that name, this raises `ValidationError`: merge the two instead.
    """
    renamed = tag if isinstance(tag, Tag) else _existing(tag)
    with _editing(renamed):
        renamed.name = name
        renamed.save()
    return renamed


def merge_tags(tags: Iterable[Tag | str], *, into: Tag | str) -> Tag:
    """Replace some tags with another on every item, and return the one that is kept.

    `tags` are the `Tag` objects or names to delete, and `into` is the one to keep. Their slugs
    then find the kept tag. If its own slug has a suffix that is no longer needed, it loses that.
    """
    if isinstance(tags, str):
        raise TypeError(f"merge_tags() takes a list of tags, not the string {tags!r}.")
    ids = {tag.pk if isinstance(tag, Tag) else _existing(tag).pk for tag in tags}
    kept = into if isinstance(into, Tag) else _existing(into)
    with _editing(kept) as using:
        ids.discard(kept.pk)
        _copy_links(ids, kept, using)
        OldSlug.objects.using(using).filter(KeyIn("tag", ids)).update(tag=kept)
        merged = Tag.objects.using(using).filter(KeyIn("pk", ids))
        freed = list(merged.values_list("slug", flat=True))
        merged.delete()
        plain = slug_for(kept.name)
        holders = Tag.objects.using(using).filter(slug=plain).exclude(pk=kept.pk)
        if has_suffix(kept.slug, kept.name) and not holders.exists():
            kept.slug = plain
            kept.save(using=using)
        for slug in freed:
            kept.keep_old_slug(slug)
    return kept


def respell(names: Iterable[str], *, even_if_shared: bool) -> None:
    """Give the tags of these names that spelling. A tag is shared if several items have it."""
    spellings = clean_names(names)
    tags = Tag.objects.using(router.db_for_write(Tag)).filter(folded__in=spellings)
    for tag in tags if even_if_shared else tags.alias(uses=Count("links")).filter(uses__lte=1):
        tag.name = spellings[tag.folded]
        tag.save(update_fields=["name"])


@contextmanager
def _editing(tag: Tag) -> Iterator[str]:
    with editing_tags() as using:
        # Another rename or merge may have come first.
        tag.refresh_from_db(using=using)
        yield using


def _copy_links(ids: Iterable[int], kept: Tag, using: str) -> None:
    links = TaggedItem.objects.using(using).filter(KeyIn("tag", ids))
    uuid_value = TaggedItem._meta.get_field("object_uuid").get_db_prep_value
    items = links.order_by(*_ITEM_COLUMNS).values_list(*_ITEM_COLUMNS)
    rows = [
        (type_id, number, uuid_value(uuid, connections[using]), text, kept.pk)
        for type_id, number, uuid, text in items
    ]
    insert_rows(TaggedItem, [*_ITEM_COLUMNS, "tag"], rows, using=using, ignore_conflicts=True)


def _existing(name: str) -> Tag:
    if found := Tag.objects.using(router.db_for_write(Tag)).filter(name=name).first():
        return found
    raise Tag.DoesNotExist(f"There is no tag named {name!r}.")

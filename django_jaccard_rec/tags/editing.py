"""Changing tags themselves, wherever they are used."""

from collections.abc import Iterable

from django.db import connections, router

from django_jaccard_rec.db.bulk import insert_rows
from django_jaccard_rec.db.keys import KeyIn
from django_jaccard_rec.models import Tag, TaggedItem
from django_jaccard_rec.writing.links import writing

_ITEM_COLUMNS = ("content_type", "object_int", "object_uuid", "object_text")


def rename_tag(tag: Tag | str, name: str) -> Tag:
    """Give a tag another name or spelling. A new name brings a new slug."""
    renamed = _existing(tag)
    renamed.name = name
    renamed.save()
    return renamed


def merge_tags(tags: Iterable[Tag | str], *, into: Tag | str) -> Tag:
    """Give every object that has one of `tags` the tag `into`, and delete the others."""
    if isinstance(tags, str):
        raise TypeError(f"merge_tags() takes a list of tags, not the string {tags!r}.")
    kept = _existing(into)
    ids = {_existing(tag).pk for tag in tags} - {kept.pk}
    with writing(TaggedItem) as using:
        merged = Tag.objects.using(using).filter(KeyIn("pk", ids))
        # Locked, so that no link is added between the copying and the deleting.
        links = TaggedItem.objects.using(using).filter(tag__in=list(merged.select_for_update()))
        uuid_value = TaggedItem._meta.get_field("object_uuid").get_db_prep_value
        items = links.order_by(*_ITEM_COLUMNS).values_list(*_ITEM_COLUMNS)
        connection = connections[using]
        rows = [
            (type_id, number, uuid_value(uuid, connection), text, kept.pk)
            for type_id, number, uuid, text in items
        ]
        insert_rows(TaggedItem, [*_ITEM_COLUMNS, "tag"], rows, using=using, ignore_conflicts=True)
        merged.delete()
    return kept


def _existing(tag: Tag | str) -> Tag:
    if isinstance(tag, Tag):
        return tag
    if found := Tag.objects.using(router.db_for_write(Tag)).filter(name=tag).first():
        return found
    raise Tag.DoesNotExist(f"There is no tag named {tag!r}.")

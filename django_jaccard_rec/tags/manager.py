"""The tags of one object."""

from collections.abc import Iterable

from asgiref.sync import sync_to_async
from django.db.models import Model

from django_jaccard_rec.db.keys import KeyIn
from django_jaccard_rec.db.transactions import lock_item, writing
from django_jaccard_rec.models import Tag, TaggedItem
from django_jaccard_rec.models.managers import ItemManager
from django_jaccard_rec.tags.vocabulary import name_of, tag_ids
from django_jaccard_rec.text.tag_names import clean_names, format_tags
from django_jaccard_rec.tracking.changes import record_change
from django_jaccard_rec.writing.links import insert_links, keep_tags, missing_item, storable_key


def tags_of(obj: Model) -> TagManager:
    """The manager that the mixin offers as `obj.tags`, for `obj` of any model."""
    if not isinstance(obj, Model):
        raise TypeError(f"Expected a model instance, got {obj!r}.")
    return TagManager(obj)


class TagManager(ItemManager):
    rows = Tag
    relation = "tags"
    path_to_link = "links__"
    ordering = ("folded",)
    how_to_add = "tags.add(name)"

    def __str__(self) -> str:
        # What the admin shows for a read-only field.
        return format_tags(self.all())

    def __repr__(self) -> str:
        return f"<TagManager of {self.instance._meta.label} {self.instance.pk}>"

    def names(self) -> list[str]:
        """The names of the object's tags, in alphabetical order."""
        return [tag.name for tag in self.all()]

    def add(self, *tags: Tag | str) -> None:
        """Add `tags`, each a name or a `Tag`. Names that are new become tags."""
        self._change(add=_spellings(tags), remove={})

    def remove(self, *tags: Tag | str) -> None:
        """Remove those of `tags`, each a name or a `Tag`, that the object has."""
        self._change(add={}, remove=_spellings(tags))

    def set(self, tags: Iterable[Tag | str]) -> None:
        """Leave the object with exactly `tags`, each a name or a `Tag`."""
        if isinstance(tags, str):
            raise TypeError(
                f"tags.set() takes a list, not the string {tags!r}. "
                "Write tags.set([name]), or tags.set(parse_tags(text)) for several."
            )
        self._change(add=_spellings(tags), remove=None)

    def clear(self) -> None:
        """Remove all of the object's tags."""
        self.set([])

    async def aall(self) -> list[Tag]:
        return [tag async for tag in self.all()]

    async def anames(self) -> list[str]:
        return await sync_to_async(self.names)()

    async def aadd(self, *tags: Tag | str) -> None:
        await sync_to_async(self.add)(*tags)

    async def aremove(self, *tags: Tag | str) -> None:
        await sync_to_async(self.remove)(*tags)

    async def aset(self, tags: Iterable[Tag | str]) -> None:
        await sync_to_async(self.set)(tags)

    async def aclear(self) -> None:
        await sync_to_async(self.clear)()

    # Or `{{ post.tags.clear }}` in a template would do it.
    for _method in (add, remove, set, clear, aadd, aremove, aset, aclear):
        _method.alters_data = True  # type: ignore[union-attr]
    del _method

    def _change(self, *, add: dict[str, str], remove: dict[str, str] | None) -> None:
        """`remove=None` removes every tag that is not in `add`."""
        model, key = self.instance._meta.model, storable_key(self.instance)
        with writing(TaggedItem) as using:
            if not lock_item(model, key, using) and add:
                raise missing_item(model, key)
            keep_tags(using)
            links = TaggedItem.objects.using(using)
            current = dict(links.of_object(self.instance).values_list("tag__folded", "pk"))
            new = {folded: name for folded, name in add.items() if folded not in current}
            old = current.keys() - add.keys() if remove is None else current.keys() & remove.keys()
            pairs = [(key, tag_id) for tag_id in tag_ids(new, using).values()]
            # Deleting first: MySQL's DELETE may scan, and so wait for, others' new rows.
            if old:
                links.filter(KeyIn("pk", [current[folded] for folded in old])).delete()
            if new:
                insert_links(TaggedItem, model, pairs, using)
            if new or old:
                record_change(model, [key])
        self._prefetched.pop(self.relation, None)


def _spellings(tags: Iterable[Tag | str]) -> dict[str, str]:
    return clean_names(map(name_of, tags))

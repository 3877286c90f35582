"""Tags, and the slugs that they once had."""

from collections.abc import Iterable, Sequence
from itertools import count
from typing import Any

from django.core.exceptions import ValidationError
from django.db import models, router, transaction
from django.db.models.signals import pre_save
from django.dispatch import receiver
from django.utils.translation import gettext_lazy as _

from django_jaccard_rec.db.keys import KeyIn
from django_jaccard_rec.db.transactions import prepare_to_write
from django_jaccard_rec.limits import MAX_TAG_LENGTH
from django_jaccard_rec.models.fields import ExactCharField
from django_jaccard_rec.models.tagname import TagNameField, TagSlugField, storable
from django_jaccard_rec.text.slugs import MAX_SLUG_LENGTH, slug_for
from django_jaccard_rec.text.tag_names import MAX_FOLDED_LENGTH, clean_name


class TagQuerySet(models.QuerySet[Any]):
    """Keeps `folded` and `slug` right in the writes that do not call `save()`."""

    def by_slug(self, slugs: Iterable[str]) -> dict[str, Tag]:
        """Return the tag that each of `slugs` leads to, leaving out those that lead nowhere."""
        wanted = storable(slugs)
        found: dict[str, Any] = (
            {tag.slug: tag for tag in self.filter(KeyIn("slug", wanted))} if wanted else {}
        )
        if missing := set(wanted) - found.keys():
            old = self.annotate(old_slug=models.F("old_slugs__slug"))
            found |= {tag.old_slug: tag for tag in old.filter(KeyIn("old_slug", missing))}
        return found

    def bulk_create(self, objs: Iterable[Any], *args: Any, **kwargs: Any) -> list[Any]:
        tags = list(objs)
        for tag in tags:
            tag.folded, tag.name = _cleaned(tag.name)
        _give_free_slugs(tags, self._database_for_writing())
        return super().bulk_create(tags, *args, **kwargs)

    def update(self, **kwargs: Any) -> int:
        using = self._database_for_writing()
        with transaction.atomic(using=using):
            prepare_to_write(Tag, using)
            before = dict(self.using(using).values_list("pk", "slug"))
            # By key, since MySQL cannot update a table that a lookup of slugs reads.
            tags: Any = models.QuerySet(Tag, using=using).filter(KeyIn("pk", before))
            updated: int = tags.update(**kwargs)
            for tag in tags:
                tag.save(using=using)
                tag.keep_old_slug(before[tag.pk])
        return updated

    def _database_for_writing(self) -> str:
        return str(self._db or router.db_for_write(Tag))  # type: ignore[attr-defined]

    bulk_create.alters_data = update.alters_data = True  # type: ignore[attr-defined]


class Tag(models.Model):
    name = TagNameField(_("name"), max_length=MAX_TAG_LENGTH)
    folded = ExactCharField(max_length=MAX_FOLDED_LENGTH, unique=True, editable=False)
    slug = TagSlugField(_("slug"), max_length=MAX_SLUG_LENGTH, unique=True, editable=False)

    objects = TagQuerySet.as_manager()

    class Meta:
        verbose_name = _("tag")
        verbose_name_plural = _("tags")

    def __str__(self) -> str:
        return str(self.name)

    def save(self, **kwargs: Any) -> None:
        using = kwargs.get("using") or router.db_for_write(Tag, instance=self)
        stored = Tag.objects.using(using).filter(pk=self.pk).first() if self.pk else None
        self.folded, self.name = self._unique_name(using)
        if stored and stored.folded != self.folded and stored.slug == self.slug:
            self.slug = ""
        _give_free_slugs([self], using)
        if kwargs.get("update_fields"):
            kwargs["update_fields"] = {*kwargs["update_fields"], "name", "folded", "slug"}
        with transaction.atomic(using=using, savepoint=False):
            super().save(**kwargs)
            if stored:
                self.keep_old_slug(stored.slug)

    def clean(self) -> None:
        if self.name:
            try:
                self._unique_name(router.db_for_write(Tag, instance=self))
            except ValidationError as error:
                raise ValidationError({"name": error}) from None

    def keep_old_slug(self, slug: str) -> None:
        """Let `slug` lead to this tag, for as long as no other tag has it."""
        if slug != self.slug:
            old_slugs = OldSlug.objects.using(self._state.db)
            old_slugs.update_or_create(slug=slug, defaults={"tag_id": self.pk})

    def _unique_name(self, using: str) -> tuple[str, str]:
        folded, shown = _cleaned(self.name)
        if twin := Tag.objects.using(using).exclude(pk=self.pk).filter(folded=folded).first():
            raise ValidationError(
                _("The tag “%(name)s” already exists. Use it, or merge the two tags."),
                code="unique",
                params={"name": twin.name},
            )
        return folded, shown


class OldSlug(models.Model):
    """A slug from before a rename or merge. Lookups of `Tag.slug` find the tag by it."""

    slug = ExactCharField(max_length=MAX_SLUG_LENGTH, unique=True)
    tag = models.ForeignKey(Tag, models.CASCADE, related_name="old_slugs")

    class Meta:
        default_permissions = ()

    def __str__(self) -> str:
        return str(self.slug)


@receiver(pre_save, sender=Tag)
def _complete_fixture(instance: Tag, raw: bool, using: str, **kwargs: Any) -> None:
    """`loaddata` does not call `save()`. A tag without a key is the one of that name, if any."""
    if not raw:
        return
    if instance.pk is None and (
        twin := Tag.objects.using(using).filter(name=instance.name).first()
    ):
        instance.pk, instance.slug = twin.pk, instance.slug or twin.slug
    instance.folded, instance.name = instance._unique_name(using)
    _give_free_slugs([instance], using)


def _cleaned(name: str) -> tuple[str, str]:
    folded, shown = clean_name(name)
    if not folded:
        raise ValidationError(_("A tag needs a name."), code="blank")
    return folded, shown


def _give_free_slugs(tags: Sequence[Tag], using: str) -> None:
    """Leave a tag the slug that it was given, unless it has none or another tag holds it."""
    others = Tag.objects.using(using).exclude(
        KeyIn("pk", [tag.pk for tag in tags if tag.pk] or [0])
    )
    holders: dict[str, str] = {}
    for tag in tags:
        tag.slug = tag.slug or slug_for(tag.name)
    attempts = count()
    while tags:
        slugs = KeyIn("slug", [tag.slug for tag in tags])
        holders.update(others.filter(slugs).values_list("slug", "folded"))
        tags = [tag for tag in tags if holders.setdefault(tag.slug, tag.folded) != tag.folded]
        attempt = next(attempts)
        for tag in tags:
            tag.slug = slug_for(tag.name, attempt)

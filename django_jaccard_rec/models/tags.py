"""The tags themselves."""

from itertools import count
from typing import Any

from django.core.exceptions import ValidationError
from django.db import models, router
from django.utils.translation import gettext_lazy as _

from django_jaccard_rec.limits import MAX_TAG_LENGTH
from django_jaccard_rec.models.fields import ExactCharField
from django_jaccard_rec.models.tagname import TagNameField
from django_jaccard_rec.text.slugs import slug_for
from django_jaccard_rec.text.tag_names import MAX_FOLDED_LENGTH, clean_name


class Tag(models.Model):
    name = TagNameField(_("name"), max_length=MAX_TAG_LENGTH)
    folded = ExactCharField(max_length=MAX_FOLDED_LENGTH, unique=True, editable=False)
    slug = ExactCharField(_("slug"), max_length=255, unique=True, editable=False)

    class Meta:
        verbose_name = _("tag")
        verbose_name_plural = _("tags")

    def __str__(self) -> str:
        return str(self.name)

    def save(self, **kwargs: Any) -> None:
        using = kwargs.get("using") or router.db_for_write(Tag, instance=self)
        folded, self.name = self._cleaned_name(using)
        if folded != self.folded or not self.slug:
            others = Tag.objects.using(using).exclude(pk=self.pk)
            slugs = (slug_for(folded, attempt) for attempt in count())
            self.slug = next(slug for slug in slugs if not others.filter(slug=slug).exists())
            self.folded = folded
        if kwargs.get("update_fields"):
            kwargs["update_fields"] = {*kwargs["update_fields"], "name", "folded", "slug"}
        super().save(**kwargs)

    def clean(self) -> None:
        if self.name:
            try:
                self._cleaned_name(router.db_for_write(Tag, instance=self))
            except ValidationError as error:
                raise ValidationError({"name": error}) from None

    def _cleaned_name(self, using: str) -> tuple[str, str]:
        folded, shown = clean_name(self.name)
        if not folded:
            raise ValidationError(_("A tag needs a name."), code="blank")
        if twin := Tag.objects.using(using).exclude(pk=self.pk).filter(folded=folded).first():
            raise ValidationError(
                _("The tag “%(name)s” already exists. Use it, or merge the two tags."),
                code="unique",
                params={"name": twin.name},
            )
        return folded, shown

from typing import Any

from asgiref.sync import sync_to_async
from django.core.checks import CheckMessage, Error
from django.core.exceptions import ImproperlyConfigured
from django.db import models

from django_jaccard_rec.db.keys import key_kind
from django_jaccard_rec.models.relations import FavouritesRelation, TagsRelation

# Lazy, since the shortcuts import the models.
lazy from django_jaccard_rec.shortcuts import related_items


class RecommendableMixin(models.Model):
    """Adds tags, favourites and related items to a model, and no column to its table."""

    tags: Any = TagsRelation()
    favourites: Any = FavouritesRelation()

    class Meta:
        abstract = True

    def related_items(self, **options: Any) -> list[Any]:
        """Takes the options of `shortcuts.related_items`."""
        return related_items(self, **options)

    async def arelated_items(self, **options: Any) -> list[Any]:
        return await sync_to_async(self.related_items)(**options)

    @classmethod
    def check(cls, **kwargs: Any) -> list[CheckMessage]:
        errors = super().check(**kwargs)
        try:
            key_kind(cls)
        except ImproperlyConfigured as error:
            hint = "Give the model such a key, or remove RecommendableMixin from it."
            errors.append(Error(str(error), hint=hint, obj=cls, id="jaccard_rec.E100"))
        return errors

"""Mixins for a site's own views."""

from typing import Any

from django.core.exceptions import ImproperlyConfigured
from django.db.models import Model, QuerySet
from django.http import HttpRequest
from django.views.generic.base import ContextMixin

from django_jaccard_rec.reading.partitions import CurrentPage
from django_jaccard_rec.reading.personal import recommended_for
from django_jaccard_rec.reading.related import related_items


class RelatedItemsMixin(ContextMixin):
    """Puts `related_items` in the context of a `DetailView`."""

    request: HttpRequest
    object: Any
    related_items_count = 5
    related_items_model: type[Model] | str | None = None
    related_items_name = ""

    def get_related_items_queryset(self) -> QuerySet[Any] | None:
        return None

    def get_context_data(self, **kwargs: Any) -> dict[str, Any]:
        items = related_items(
            self.object,
            count=self.related_items_count,
            user=getattr(self.request, "user", None),
            queryset=self.get_related_items_queryset(),
            model=self.related_items_model,
            name=self.related_items_name,
        )
        return super().get_context_data(**{"related_items": items, **kwargs})


class RecommendedItemsMixin(ContextMixin):
    """Puts `recommended_items`, for the request's user, in the context of any generic view."""

    request: HttpRequest
    recommended_items_count = 5
    recommended_items_model: type[Model] | str | None = None
    recommended_items_name = ""

    def get_recommended_items_queryset(self) -> QuerySet[Any] | None:
        return None

    def get_context_data(self, **kwargs: Any) -> dict[str, Any]:
        model = self.recommended_items_model or getattr(self, "model", None)
        if model is None:
            raise ImproperlyConfigured(
                f"{type(self).__name__} must set recommended_items_model, such as 'blog.Post'."
            )
        items = recommended_for(
            getattr(self.request, "user", None),
            model,
            count=self.recommended_items_count,
            queryset=self.get_recommended_items_queryset(),
            name=self.recommended_items_name,
            within=CurrentPage(self.request, [getattr(self, "object", None)]),
        )
        return super().get_context_data(**{"recommended_items": items, **kwargs})

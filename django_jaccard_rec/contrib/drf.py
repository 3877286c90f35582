"""Actions and a tag field for Django REST framework."""

# Django REST framework has no types of its own.
# mypy: disable-error-code="misc, untyped-decorator"

from collections.abc import Callable
from functools import partial
from typing import Any

from django.db import router, transaction
from django.db.models import Model, QuerySet
from rest_framework import serializers
from rest_framework.decorators import action
from rest_framework.exceptions import MethodNotAllowed
from rest_framework.permissions import IsAuthenticated
from rest_framework.response import Response
from rest_framework.viewsets import GenericViewSet

from django_jaccard_rec import shortcuts
from django_jaccard_rec.explanations.building import add_explanations
from django_jaccard_rec.limits import MAX_COUNT
from django_jaccard_rec.recommenders.visibility import as_reader, visible
from django_jaccard_rec.registry import recommender_for
from django_jaccard_rec.text.tag_names import clean_names

__all__ = ["RecommendationsMixin", "TagField", "TaggedSerializerMixin"]

_WRITES = {"detail": True, "methods": ["post", "delete"], "permission_classes": [IsAuthenticated]}


class _Options(serializers.Serializer):
    count = serializers.IntegerField(min_value=0, max_value=MAX_COUNT, default=5)
    reasons = serializers.BooleanField(default=False)


class RecommendationsMixin(GenericViewSet):
    """Adds `related`, `recommended`, `favourite` and `dismiss` to a registered model's viewset."""

    @action(detail=True)
    def related(self, request: Any, **kwargs: Any) -> Response:
        options, obj = self._options(), self.get_object()
        items = shortcuts.related_items(
            obj, count=options["count"], user=request.user, queryset=self._narrowing()
        )
        if options["reasons"]:
            add_explanations(obj, None, items, as_item=True)
        return self._entries(items)

    @action(detail=False)
    def recommended(self, request: Any, **kwargs: Any) -> Response:
        options, queryset = self._options(), self._narrowing()
        user = as_reader(request.user)
        items = shortcuts.recommended_for(
            user, queryset.model, count=options["count"], queryset=queryset
        )
        if options["reasons"]:
            add_explanations(user, queryset.model, items)
        return self._entries(items)

    @action(**_WRITES)
    def favourite(self, request: Any, **kwargs: Any) -> Response:
        if not recommender_for(self.get_queryset().model).fans.is_writable:
            raise MethodNotAllowed(request.method)
        return self._write(shortcuts.favourite, shortcuts.unfavourite)

    @action(**_WRITES)
    def dismiss(self, request: Any, **kwargs: Any) -> Response:
        return self._write(shortcuts.dismiss, shortcuts.undismiss)

    def filter_queryset(self, queryset: QuerySet[Any]) -> QuerySet[Any]:
        filtered: QuerySet[Any] = super().filter_queryset(queryset)
        if self.action not in ("related", "favourite", "dismiss"):
            return filtered
        # Here, so that get_object() cannot tell a hidden item from a missing one.
        return visible(recommender_for(queryset.model), self.request.user, filtered)

    def _narrowing(self) -> QuerySet[Any]:
        queryset: QuerySet[Any] = self.filter_queryset(self.get_queryset())
        return queryset

    def _options(self) -> dict[str, Any]:
        options = _Options(data=self.request.query_params)
        options.is_valid(raise_exception=True)
        return dict(options.validated_data)

    def _entries(self, items: list[Any]) -> Response:
        entries = self.get_serializer(items, many=True).data
        for item, entry in zip(items, entries, strict=True):
            entry.update(rec_score=item.rec_score, rec_source=item.rec_source)
            if hasattr(item, "rec_explanation"):
                entry.update(rec_reason=str(item.rec_explanation))
        return Response(entries)

    def _write(self, on: Callable[..., None], off: Callable[..., None]) -> Response:
        active = self.request.method == "POST"
        (on if active else off)(self.request.user, self.get_object())
        return Response({"active": active})


class TagField(serializers.ListField):
    """An object's tags as a list of names. Input that leaves it out leaves the tags alone."""

    def __init__(self, **kwargs: Any) -> None:
        kwargs.setdefault("required", False)
        super().__init__(child=serializers.CharField(allow_blank=True), **kwargs)

    def get_attribute(self, instance: Model | dict[str, Any]) -> Any:
        if isinstance(instance, Model):
            return shortcuts.tags_of(instance).names()
        return super().get_attribute(instance)  # Validated data that is not saved yet.

    def to_internal_value(self, data: Any) -> list[str]:
        if isinstance(data, str):
            return shortcuts.parse_tags(data)
        return list(clean_names(super().to_internal_value(data)).values())


class TaggedSerializerMixin(serializers.ModelSerializer):
    """Gives a `ModelSerializer` a `tags` field and saves it."""

    tags = TagField()

    def create(self, validated_data: dict[str, Any]) -> Any:
        return self._saving_tags(super().create, validated_data)

    def update(self, instance: Model, validated_data: dict[str, Any]) -> Any:
        return self._saving_tags(partial(super().update, instance), validated_data)

    def _saving_tags(self, save: Callable[[dict[str, Any]], Any], data: dict[str, Any]) -> Any:
        names = data.pop("tags", None)
        with transaction.atomic(using=router.db_for_write(self.Meta.model)):
            instance = save(data)
            if names is not None:
                shortcuts.tags_of(instance).set(names)
        return instance

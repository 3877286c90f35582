"""Actions and a tag field for Django REST framework."""

# Django REST framework has no types of its own.
# mypy: disable-error-code="misc, untyped-decorator"

from collections.abc import Callable
from functools import partial
from typing import Any

from django.db import router, transaction
from django.db.models import Model, QuerySet
from django.utils.translation import gettext
from rest_framework import serializers
from rest_framework.decorators import action
from rest_framework.exceptions import MethodNotAllowed, ValidationError
from rest_framework.permissions import IsAuthenticated
from rest_framework.response import Response
from rest_framework.viewsets import GenericViewSet

from django_jaccard_rec import shortcuts
from django_jaccard_rec.db.keys import TEXT, key_kind
from django_jaccard_rec.explanations.because import explain_history
from django_jaccard_rec.explanations.building import add_explanations
from django_jaccard_rec.limits import MAX_BASKET, MAX_COUNT, POPULAR_WINDOWS
from django_jaccard_rec.reading.history import parse_history
from django_jaccard_rec.reading.partitions import CurrentPage
from django_jaccard_rec.recommenders import Recommender
from django_jaccard_rec.recommenders.visibility import as_reader, visible
from django_jaccard_rec.registry import find_recommender, recommender_for
from django_jaccard_rec.text.tag_names import clean_names

__all__ = ["RecommendationsMixin", "TagField", "TaggedSerializerMixin"]

_WRITES = {"detail": True, "methods": ["post", "delete"], "permission_classes": [IsAuthenticated]}


class _Options(serializers.Serializer):
    count = serializers.IntegerField(min_value=0, max_value=MAX_COUNT, default=5)
    reasons = serializers.BooleanField(default=False)


class _PopularOptions(_Options):
    days = serializers.IntegerField(min_value=1, max_value=POPULAR_WINDOWS[-1], default=None)


class RecommendationsMixin(GenericViewSet):
    """Adds the lists, `favourite` and `dismiss` to a registered model's viewset."""

    # Whether `?reasons=true` is honoured. Reasons can name what the serializer leaves out.
    allow_reasons = False
    list_name_query_param = "name"

    @action(detail=True)
    def related(self, request: Any, **kwargs: Any) -> Response:
        (options, reasons), obj = self._options(_Options), self.get_object()
        items = shortcuts.related_items(obj, user=request.user, **options)
        if reasons:
            add_explanations(obj, None, items, as_item=True, name=options["name"])
        return self._entries(items)

    @action(detail=False)
    def recommended(self, request: Any, **kwargs: Any) -> Response:
        (options, reasons), user = self._options(_Options), as_reader(request.user)
        model = options["queryset"].model
        items = shortcuts.recommended_for(user, model, within=CurrentPage(request), **options)
        if reasons:
            add_explanations(user, model, items, name=options["name"])
        return self._entries(items)

    @action(detail=False)
    def recommended_from(self, request: Any, **kwargs: Any) -> Response:
        options, reasons = self._options(_Options)
        model, history = options["queryset"].model, request.query_params.getlist("history")
        if key_kind(model) is not TEXT:  # A text key may hold a comma.
            history = ",".join(history).split(",")
        if len(history) > MAX_BASKET:
            message = serializers.ListField.default_error_messages["max_length"]
            raise ValidationError({"history": [message.format(max_length=MAX_BASKET)]})
        _, keys = parse_history(history, model, options["name"])
        items = shortcuts.recommended_from(keys, model, user=request.user, **options)
        if reasons:
            explain_history(self._recommender(model), keys, request.user, items)
        return self._entries(items)

    @action(detail=False)
    def popular(self, request: Any, **kwargs: Any) -> Response:
        options, _ = self._options(_PopularOptions)
        items = shortcuts.popular_items(
            options["queryset"].model, user=request.user, within=CurrentPage(request), **options
        )
        return self._entries(items)

    @action(**_WRITES)
    def favourite(self, request: Any, **kwargs: Any) -> Response:
        if not self._recommender(self.get_queryset().model).fans.is_writable:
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
        return visible(self._recommender(queryset.model), self.request.user, filtered)

    def _recommender(self, model: type[Model]) -> Recommender:
        name = self.request.query_params.get(self.list_name_query_param, "")
        if name and not find_recommender(model, name):
            raise ValidationError({self.list_name_query_param: [gettext("There is no such list.")]})
        return recommender_for(model, name)

    def _options(self, serializer: type[_Options]) -> tuple[dict[str, Any], bool]:
        """The arguments of a shortcut, and whether to give reasons."""
        given = serializer(data=self.request.query_params)
        given.is_valid(raise_exception=True)
        queryset = self.filter_queryset(self.get_queryset())
        name = self._recommender(queryset.model).name
        options = {**given.validated_data, "queryset": queryset, "name": name}
        return options, options.pop("reasons") and self.allow_reasons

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

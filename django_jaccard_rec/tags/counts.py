from typing import Any

from django.db.models import Count, Model, QuerySet

from django_jaccard_rec.db.keys import key_kind, root_model
from django_jaccard_rec.models import Tag
from django_jaccard_rec.models.links import LinkType
from django_jaccard_rec.recommenders.arguments import check_count, narrowed_to
from django_jaccard_rec.recommenders.visibility import visible
from django_jaccard_rec.registry import find_recommender, recommender_for


def most_common(
    model: type[Model] | str,
    *,
    count: int = 20,
    user: Any = None,
    queryset: QuerySet[Any] | None = None,
) -> list[Tag]:
    """Up to `count` of the tags most used on `model`, each with its items' number as `.count`.

    `model` is a class or a label. Only items that `user` (`None`: an anonymous reader) may see are
    counted. `queryset` narrows them further, and is needed for a model with no recommender.
    """
    check_count(count)
    items = _countable(model, user, queryset)
    counted: type[Model] = items.model
    links = {
        "links__content_type": LinkType(counted),
        f"links__{key_kind(counted).column}__in": items.order_by().values("pk"),
    }
    tags = Tag.objects.filter(**links).annotate(count=Count("links"))
    return list(tags.order_by("-count", "folded")[:count])


def _countable(
    model: type[Model] | str, user: Any, queryset: QuerySet[Any] | None
) -> QuerySet[Any]:
    if isinstance(model, type) and queryset is not None and not find_recommender(model):
        # With no recommender, only the caller can say what is public.
        if not issubclass(queryset.model, root_model(model)):
            raise TypeError(
                f"queryset holds {queryset.model._meta.label}, not {model._meta.label}."
            )
        return queryset
    return visible(recommender_for(model), user, narrowed_to(model, queryset))

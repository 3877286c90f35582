"""A read-only list of favourites that names only what the member of staff may view."""

from collections import defaultdict
from collections.abc import Collection
from typing import Any

from django.contrib import admin
from django.contrib.admin.views.main import ChangeList
from django.contrib.auth import get_user_model
from django.contrib.contenttypes.models import ContentType
from django.core.paginator import Paginator
from django.db.models import QuerySet
from django.http import HttpRequest
from django.urls import URLPattern
from django.utils.functional import cached_property
from django.utils.html import format_html
from django.utils.text import capfirst
from django.utils.translation import gettext_lazy as _

from django_jaccard_rec.admin.access import Access
from django_jaccard_rec.admin.readonly import ReadOnlyAdmin
from django_jaccard_rec.db.keys import Key
from django_jaccard_rec.models import Favourite


class NewestPaginator(Paginator):  # type: ignore[type-arg]
    """Pages through the first rows only: counting millions takes seconds."""

    most_rows = 10_000

    @cached_property
    def count(self) -> int:
        rows: Any = self.object_list
        return int(rows.order_by().values("pk")[: self.most_rows].count())


class FavouriteList(ChangeList):
    def get_results(self, request: HttpRequest) -> None:
        super().get_results(request)
        site, favourites = self.model_admin.admin_site, self.result_list
        users = _labels(
            Access(site, request, get_user_model()), {row.user_id for row in favourites}
        )
        by_type = defaultdict(list)
        for favourite in favourites:
            favourite.user_label = users[favourite.user_id]
            by_type[ContentType.objects.get_for_id(favourite.content_type_id)].append(favourite)
        for content_type, rows in by_type.items():
            model = content_type.model_class()
            items = (
                _labels(Access(site, request, model), {row.key for row in rows}) if model else {}
            )
            for row in rows:
                row.item_label = items.get(row.key, row.key)
                row.type_label = capfirst(content_type.name)


@admin.register(Favourite)
class FavouriteAdmin(ReadOnlyAdmin):
    list_display = ["item", "item_type", "fan", "created"]
    list_display_links = None
    actions = None
    ordering = ["-pk"]
    sortable_by = ()
    paginator = NewestPaginator
    show_full_result_count = False
    show_facets = admin.ShowFacets.NEVER
    search_help_text = _("Find one user’s favourites by their exact username.")

    @admin.display(description=_("item"))
    def item(self, favourite: Any) -> Any:
        return favourite.item_label

    @admin.display(description=_("model"))
    def item_type(self, favourite: Any) -> Any:
        return favourite.type_label

    @admin.display(description=_("user"))
    def fan(self, favourite: Any) -> Any:
        return favourite.user_label

    def get_changelist(self, request: HttpRequest, **kwargs: Any) -> type[ChangeList]:
        return FavouriteList

    def get_search_fields(self, request: HttpRequest) -> list[str]:
        # A search by name would tell whose favourites these are.
        user_model = get_user_model()
        may_search = Access(self.admin_site, request, user_model).allows()
        return [f"user__{user_model.USERNAME_FIELD}"] if may_search else []

    def get_search_results(
        self, request: HttpRequest, queryset: QuerySet[Any], search_term: str
    ) -> tuple[QuerySet[Any], bool]:
        # Whole and exact, so that an index finds it.
        if name := search_term.strip():
            queryset = queryset.filter(**dict.fromkeys(self.get_search_fields(request), name))
        return queryset, False

    def get_urls(self) -> list[URLPattern]:
        return [url for url in super().get_urls() if url.name == "jaccard_rec_favourite_changelist"]

    def has_delete_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        # There is no delete view here. Only a user's delete page asks about single favourites,
        # and whoever may delete the user may delete those.
        return obj is not None


def _labels(access: Access, keys: Collection[Key]) -> dict[Key, str]:
    """A link to each object that may be viewed, and the bare key for the rest."""
    labels = {key: f"#{key}" for key in keys}
    for key, obj in access.load(keys).items():
        link = access.link(obj)
        anchor = format_html('<a href="{}">{}</a>', link.change_url, link.label)
        labels[key] = anchor if link.change_url else link.label
    return labels

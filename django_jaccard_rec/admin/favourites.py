"""A read-only list of favourites that names only what the member of staff may view."""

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
from django.utils.text import capfirst
from django.utils.translation import gettext_lazy as _

from django_jaccard_rec.admin.access import Access
from django_jaccard_rec.admin.labels import labels_of
from django_jaccard_rec.admin.readonly import ReadOnlyAdmin
from django_jaccard_rec.db.keys import type_id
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
        rows, user_type = self.result_list, type_id(get_user_model())
        items = [(row.content_type_id, str(row.key)) for row in rows]
        users = [(user_type, str(row.user_id)) for row in rows]
        labels = labels_of(self.model_admin.admin_site, request, items + users)
        for row, item, user in zip(rows, items, users, strict=True):
            row.item_label, row.user_label = labels[item], labels[user]


@admin.register(Favourite)
class FavouriteAdmin(ReadOnlyAdmin):
    list_display = ["item", "item_type", "fan", "created"]
    list_display_links = None
    actions = None
    ordering = ["-created", "-pk"]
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
        return capfirst(ContentType.objects.get_for_id(favourite.content_type_id).name)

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

"""Keeps an editor's save from failing on SQLite while a run writes."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING, Any

from django.contrib.admin import ModelAdmin
from django.db import router, transaction
from django.http import HttpRequest, HttpResponse

from django_jaccard_rec.db.transactions import prepare_to_write
from django_jaccard_rec.models import Change

if TYPE_CHECKING:
    _Base = ModelAdmin[Any]
else:
    _Base = object


class WaitsForWriters(_Base):
    """These two views read and then write in one transaction, which SQLite would not let wait."""

    def changeform_view(self, request: HttpRequest, *args: Any, **kwargs: Any) -> HttpResponse:
        with _turn_to_write(request):
            return super().changeform_view(request, *args, **kwargs)

    def delete_view(self, request: HttpRequest, *args: Any, **kwargs: Any) -> HttpResponse:
        with _turn_to_write(request):
            return super().delete_view(request, *args, **kwargs)


@contextmanager
def _turn_to_write(request: HttpRequest) -> Iterator[None]:
    if request.method != "POST":
        yield
        return
    using = router.db_for_write(Change)
    with transaction.atomic(using=using):
        prepare_to_write(Change, using)
        yield

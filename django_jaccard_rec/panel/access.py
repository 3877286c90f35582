"""What a member of staff may view and steer."""

from abc import ABC, abstractmethod
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

from django.contrib.auth import get_permission_codename, get_user_model
from django.db.models import CharField, Model, Q, QuerySet, TextField

from django_jaccard_rec.db.by_key import load
from django_jaccard_rec.db.keys import Key
from django_jaccard_rec.panel import wagtail_pages
from django_jaccard_rec.recommenders.arguments import parse_key

VIEW_LISTS = "jaccard_rec.view_storedlist"
VIEW_RUNS = "jaccard_rec.view_run"
PIN_AND_BLOCK = "jaccard_rec.change_override"


@dataclass(frozen=True, kw_only=True)
class Link:
    key: str
    label: str
    scores_url: str | None = None
    change_url: str | None = None
    type_name: str = ""  # Where a list mixes several.


class ModelAccess(ABC):
    """One request's view of one model. Every object in a panel is loaded through it.

    It goes by the model's permissions and, for Wagtail's pages, by those on the page tree too.
    """

    def __init__(self, request: Any, model: type[Model]) -> None:
        self.request, self.model = request, model

    @abstractmethod
    def to(self, model: type[Model]) -> ModelAccess:
        """The same request's view of another model."""

    @abstractmethod
    def link(self, obj: Any) -> Link: ...

    def allows(self, obj: Model | None = None) -> bool:
        return self._views_all() or wagtail_pages.edits_any(self.request.user, self.model)

    def queryset(self) -> QuerySet[Any]:
        """Its objects have yet to pass `allows` one by one, as they do in `load`."""
        if self._views_all():
            return self.model._default_manager.all()
        if self.allows():
            return wagtail_pages.viewable(self.request.user, self.model)
        return self.model._base_manager.none()

    def load(self, keys: Iterable[Key]) -> dict[Key, Any]:
        return {key: obj for key, obj in load(self.queryset(), keys).items() if self.allows(obj)}

    def get(self, text: str) -> Any:
        """The object with this key, or None, be it missing or out of bounds."""
        key = parse_key(self.model, text)
        return None if key is None else next(iter(self.load([key]).values()), None)

    def get_owner(self, text: str) -> Any:
        """As `get`, for the object whose lists are opened."""
        if self._views_all() or not self.allows():
            return self.get(text)
        return wagtail_pages.editable(self.request.user, self.model, parse_key(self.model, text))

    def may_open(self, obj: Model) -> bool:
        """Whether to link to a loaded object's own lists. Costs no query."""
        return self._views_all() or wagtail_pages.edits(self.request.user, obj)

    def matching(self, rows: QuerySet[Any], text: str) -> QuerySet[Any]:
        """The rows that have every word in one of their text fields."""
        if issubclass(self.model, get_user_model()):
            # Searching the other fields would spell out a password's hash.
            names = list(filter(None, [self.username_field]))
        elif wagtail_pages.is_page(self.model):
            names = ["title", "draft_title"]
        else:
            names = [field.name for field in self.model._meta.concrete_fields if _is_text(field)]
        for word in text.split():
            rows = rows.filter(Q(*[(f"{n}__icontains", word) for n in names], _connector=Q.OR))
        return rows if names else rows.none()

    @property
    def username_field(self) -> str | None:
        name: str | None = getattr(self.model, "USERNAME_FIELD", None)
        return name if name and _is_text(self.model._meta.get_field(name)) else None

    def _views_all(self) -> bool:
        opts = self.model._meta
        return any(
            self.request.user.has_perm(f"{opts.app_label}.{get_permission_codename(action, opts)}")
            for action in ("view", "change")
        )


def label_of(obj: Model) -> str:
    return str(obj).strip() or f"#{obj.pk}"


def _is_text(field: Any) -> bool:
    return isinstance(field, CharField | TextField)

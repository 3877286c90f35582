"""The kinds of list that an item or a user has, and why one is empty."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, ClassVar

from django.contrib.admin import AdminSite
from django.contrib.auth import get_user_model
from django.db.models import Model
from django.http import HttpRequest
from django.utils.translation import gettext as _

from django_jaccard_rec.admin.access import Access
from django_jaccard_rec.admin.rows import Row, item_rows, user_rows
from django_jaccard_rec.db.keys import Key, key_of
from django_jaccard_rec.explanations.building import inspect_list
from django_jaccard_rec.features import Feature
from django_jaccard_rec.models import ListKind
from django_jaccard_rec.reading.instances import load
from django_jaccard_rec.reading.interactions import newest_favourites
from django_jaccard_rec.reading.partitions import PartitionCheck
from django_jaccard_rec.reading.stored import user_list
from django_jaccard_rec.recommenders import Recommender
from django_jaccard_rec.recommenders.visibility import visible
from django_jaccard_rec.registry import find_recommender, recommender_for, recommenders

_FAVOURITES_READ = 20


@dataclass(frozen=True)
class ScoredList(ABC):
    owner: Any
    recommender: Recommender
    access: Access  # To the model of its entries.

    kind: ClassVar[ListKind]

    @property
    def name(self) -> str:
        """Names the list in forms and addresses."""
        return f"{self.kind.name}-{self.subject._meta.label}".lower().replace(".", "-")

    @property
    def subject(self) -> type[Model]:
        return self.access.model

    @property
    def takes_overrides(self) -> bool:
        return self.kind is not ListKind.SIMILAR_USERS

    @property
    def own_key(self) -> Key:
        """The owner's key, if it is of the same model as its entries."""
        is_own = self.kind is ListKind.RELATED and self.subject is self.recommender.model
        return key_of(self.owner) if is_own else None

    @property
    def title(self) -> str:
        titles = {
            ListKind.RELATED: _("Related %(items)s"),
            ListKind.RECOMMENDED: _("Recommended %(items)s"),
            ListKind.SIMILAR_USERS: _("Users who like the same %(items)s"),
        }
        return titles[self.kind] % {"items": self.subject._meta.verbose_name_plural}

    @property
    def is_padded(self) -> bool:
        return False

    @abstractmethod
    def read(self) -> tuple[list[Row], str]:
        """The rows, and the reason if readers get nothing from the stored list."""

    @abstractmethod
    def _why_no_entries(self) -> str:
        """True also where there are entries, but none that this member of staff may view."""

    def _reason(self, rows: Sequence[Row], computed: bool) -> str:
        if not computed:
            return _("Never computed. Run manage.py recompute_recommendations.")
        if not any(row.rank for row in rows):
            return self._why_no_entries()
        if not any(row.reaches_readers for row in rows):
            return _("All hidden: every entry is kept from readers, for the reason marked on it.")
        return ""


class RelatedItems(ScoredList):
    kind = ListKind.RELATED

    @property
    def is_padded(self) -> bool:
        return self.recommender.pad_related

    def read(self) -> tuple[list[Row], str]:
        inspected = inspect_list(self.owner, self.subject, as_item=True)
        moved = self._in_other_partitions([entry.key for entry in inspected.entries])
        rows = item_rows(self.access, inspected.entries, moved)
        if not self.recommender.get_queryset().filter(pk=self.owner.pk).exists():
            reason = _("Not public: %(name)s.get_queryset() leaves it out, so runs pass it over.")
            return rows, reason % {"name": type(self.recommender).__name__}
        return rows, self._reason(rows, inspected.computed)

    def _why_no_entries(self) -> str:
        if any(map(self._has_terms, self.recommender.features)):
            return _("Nothing shared: the last run found nothing like it that you may view.")
        return _("No features: it has no tags, words, values or fans to be compared by.")

    def _has_terms(self, feature: Feature) -> bool:
        key = key_of(self.owner)
        return bool(feature.read(self.recommender, [key], None))

    def _in_other_partitions(self, keys: Sequence[Key]) -> set[Key]:
        if not self.recommender.partition_by or self.own_key is None:
            return set()
        check = PartitionCheck(self.recommender, [self.owner])
        items = load(check.annotate(self.subject._base_manager.only("pk")), keys)
        return {key for key, item in items.items() if not check.matches(self.owner, item)}


class _PersonalList(ScoredList):
    @property
    def subject(self) -> type[Model]:
        return self.recommender.model

    def _reason(self, rows: Sequence[Row], computed: bool) -> str:
        if not any(row.rank for row in rows) and not self._has_favourites():
            reason = _("No favourites: this user has none among the public %(items)s you may view.")
            return reason % {"items": self.subject._meta.verbose_name_plural}
        return super()._reason(rows, computed)

    def _why_no_entries(self) -> str:
        return _("Nothing shared: this user’s favourites led to nothing that you may view.")

    def _has_favourites(self) -> bool:
        access = Access(self.access.site, self.access.request, self.subject)
        items = visible(self.recommender, self.owner, access.queryset())
        keys = newest_favourites(self.recommender, self.owner, items, _FAVOURITES_READ)
        return bool(access.load(keys))


class Recommendations(_PersonalList):
    kind = ListKind.RECOMMENDED

    @property
    def is_padded(self) -> bool:
        return self.recommender.pad_recommended

    def read(self) -> tuple[list[Row], str]:
        inspected = inspect_list(self.owner, self.subject)
        rows = item_rows(self.access, inspected.entries, set())
        return rows, self._reason(rows, inspected.computed)


class SimilarUsers(_PersonalList):
    kind = ListKind.SIMILAR_USERS

    def read(self) -> tuple[list[Row], str]:
        owned = user_list(self.recommender, self.kind, self.access.model, key_of(self.owner))
        rows = user_rows(self.access, owned)
        return rows, self._reason(rows, owned.computed)


def lists_of(site: AdminSite, request: HttpRequest, owner: Model) -> list[ScoredList]:
    """Those about models that may be viewed. A user who is also an item has both sorts."""
    lists: list[ScoredList] = []
    if own := find_recommender(owner._meta.model):
        for target in dict.fromkeys([own, *map(recommender_for, own.relates_to)]):
            lists.append(RelatedItems(owner, own, Access(site, request, target.model)))
    if isinstance(owner, get_user_model()):
        users = Access(site, request, get_user_model())
        for (model, _name), recommender in recommenders.items():
            if (items := Access(site, request, model)).allows():
                lists.append(Recommendations(owner, recommender, items))
                lists.append(SimilarUsers(owner, recommender, users))
    return [each for each in lists if each.access.allows()]

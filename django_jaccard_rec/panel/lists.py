"""The kinds of list that an item or a user has, and why one is empty."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, ClassVar

from django.contrib.auth import get_user_model
from django.db.models import Model, QuerySet
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy

from django_jaccard_rec.db.aggregates import by_key
from django_jaccard_rec.db.keys import Key, KeyIn, key_of
from django_jaccard_rec.explanations.building import inspect_list
from django_jaccard_rec.models import ListKind
from django_jaccard_rec.panel.access import Link, ModelAccess
from django_jaccard_rec.panel.rows import Row, item_rows, user_rows
from django_jaccard_rec.reading.interactions import newest_keys
from django_jaccard_rec.reading.personal import recommended_for
from django_jaccard_rec.reading.related import outside_list, related_items
from django_jaccard_rec.reading.stored import user_list
from django_jaccard_rec.recommenders import Recommender
from django_jaccard_rec.recommenders.arguments import target_of
from django_jaccard_rec.recommenders.visibility import public_items, visible
from django_jaccard_rec.registry import recommender_for, recommenders, recommenders_of

_FAVOURITES_READ = 200


@dataclass(frozen=True)
class ScoredList(ABC):
    owner: Any
    recommender: Recommender
    access: ModelAccess  # To the model of its entries.

    kind: ClassVar[ListKind]
    heading: ClassVar[Any]
    scale: ClassVar[Any]
    takes_overrides: ClassVar[bool] = True

    @property
    def name(self) -> str:
        """Names the list in forms and addresses."""
        name = f"{self.kind.name}-{self.subject._meta.label}".lower().replace(".", "-")
        return f"{name}-{self.recommender.name}" if self.recommender.name else name

    @property
    def title(self) -> str:
        title = self.heading % {"items": self.subject._meta.verbose_name_plural}
        return with_list_name(title, self.recommender)

    @property
    def subject(self) -> type[Model]:
        return self.access.model

    @property
    def entry_name(self) -> str:
        return str(self.access.model._meta.verbose_name)

    @property
    def own_key(self) -> Key:
        """The owner's key, if it is of the same model as its entries."""
        is_own = self.kind is ListKind.RELATED and self.subject is self.recommender.model
        return key_of(self.owner) if is_own else None

    @abstractmethod
    def read(self) -> tuple[list[Row], bool]:
        """The rows, and whether a run has ever stored the list."""

    @abstractmethod
    def depends_on(self, rows: Sequence[Row]) -> list[Key]:
        """The items that its scores were chiefly computed from."""

    def public(self, count: int) -> list[Key]:
        """What a reader is given when a page asks for `count` entries."""
        return []

    def kept_apart(self, keys: Sequence[Key]) -> set[Key]:
        """Those that a partition or `same_as` keeps out of it."""
        return set()

    @abstractmethod
    def visible_items(self) -> QuerySet[Any]:
        """What its reader may see. An item's list is judged for an anonymous one."""

    @abstractmethod
    def why_none_can_be(self) -> str:
        """Why no refresh would fill it, if none would."""

    @abstractmethod
    def why_no_entries(self) -> str:
        """True also where there are entries, but none that this member of staff may view."""


class RelatedItems(ScoredList):
    kind = ListKind.RELATED
    heading = gettext_lazy("Related %(items)s")
    scale = gettext_lazy("A score runs from 0 (nothing in common) to 1 (an exact copy).")

    def read(self) -> tuple[list[Row], bool]:
        inspected = inspect_list(self.owner, self.subject, as_item=True, name=self.recommender.name)
        apart = self.kept_apart([entry.key for entry in inspected.entries])
        return item_rows(self.access, inspected.entries, apart), inspected.computed

    def depends_on(self, rows: Sequence[Row]) -> list[Key]:
        entries = [row.key for row in rows if row.rank and self.own_key is not None]
        return [key_of(self.owner), *entries]

    def public(self, count: int) -> list[Key]:
        name = self.recommender.name
        return [i.pk for i in related_items(self.owner, count=count, model=self.subject, name=name)]

    def visible_items(self) -> QuerySet[Any]:
        return visible(self._target, None)

    def why_none_can_be(self) -> str:
        if public_items(self.recommender).filter(pk=self.owner.pk).exists():
            return ""
        return _("Not public: it gets a list at the first refresh after visitors can see it.")

    def why_no_entries(self) -> str:
        if any(
            f.has_terms(self.recommender, key_of(self.owner)) for f in self.recommender.features
        ):
            return _("Nothing shared: the last refresh found nothing like it that you may view.")
        return _("Nothing to compare: it has no tags, words or readers yet.")

    def kept_apart(self, keys: Sequence[Key]) -> set[Key]:
        return outside_list(self.recommender, self._target, self.owner, keys)

    @property
    def _target(self) -> Recommender:
        return target_of(self.recommender, self.subject)


class _PersonalList(ScoredList):
    @property
    def subject(self) -> type[Model]:
        return self.recommender.model

    def depends_on(self, rows: Sequence[Row]) -> list[Key]:
        return list(self._favourites)

    def visible_items(self) -> QuerySet[Any]:
        return visible(self.recommender, self.owner)

    def why_none_can_be(self) -> str:
        reason = _("No favourites: this user has none among the public %(items)s you may view.")
        return (
            "" if self._favourites else reason % {"items": self.subject._meta.verbose_name_plural}
        )

    def why_no_entries(self) -> str:
        return _("Nothing shared: this user’s favourites led to nothing that you may view.")

    @cached_property
    def _favourites(self) -> dict[Key, Any]:
        """The newest, of those that may be viewed."""
        access = self.access.to(self.subject)
        items = visible(self.recommender, self.owner, access.queryset())
        keys = newest_keys(self.recommender.fans, self.owner, _FAVOURITES_READ, items)
        loaded = access.load(keys)
        return {key: loaded[key] for key in keys if key in loaded}


class Recommendations(_PersonalList):
    kind = ListKind.RECOMMENDED
    heading = gettext_lazy("Recommended %(items)s")
    scale = gettext_lazy("A higher score is a better match. Compare scores only within this list.")
    because_label = gettext_lazy("Because of their favourites:")

    def read(self) -> tuple[list[Row], bool]:
        inspected = inspect_list(self.owner, self.subject, name=self.recommender.name)
        return item_rows(self.access, inspected.entries), inspected.computed

    def public(self, count: int) -> list[Key]:
        name = self.recommender.name
        return [i.pk for i in recommended_for(self.owner, self.subject, count=count, name=name)]


class SimilarUsers(_PersonalList):
    kind = ListKind.SIMILAR_USERS
    heading = gettext_lazy("Users who like the same %(items)s")
    scale = gettext_lazy("A score runs from 0 to 1, and rises with the favourites in common.")
    because_label = gettext_lazy("Favourites in common:")
    takes_overrides = False

    def read(self) -> tuple[list[Row], bool]:
        owned = user_list(self.recommender, self.kind, self.access.model, key_of(self.owner))
        return user_rows(self.access, owned, self._shared(owned.entries.keys)), owned.computed

    def _shared(self, users: Sequence[Key]) -> dict[Key, list[Link]]:
        among = KeyIn("actor_key", users), KeyIn("item_key", self._favourites)
        pairs = {
            pair
            for rows in self.recommender.fans.querysets()
            for pair in rows.filter(*among).values_list("item_key", "actor_key").distinct()
        }
        fans, access = by_key(pairs), self.access.to(self.subject)
        links = {key: access.link(item) for key, item in self._favourites.items() if key in fans}
        return by_key((user, link) for key, link in links.items() for user in fans[key])


def with_list_name(title: str, recommender: Recommender) -> str:
    return f"{title} ({recommender.name})" if recommender.name else title


def lists_of(access: ModelAccess, owner: Model) -> list[ScoredList]:
    """Those about models that may be viewed. A user who is also an item has both sorts."""
    lists: list[ScoredList] = []
    for own in recommenders_of(owner._meta.model):
        targets = [own.model, *(recommender_for(target).model for target in own.relates_to)]
        lists += [RelatedItems(owner, own, access.to(model)) for model in dict.fromkeys(targets)]
    if isinstance(owner, get_user_model()):
        for recommender in recommenders.values():
            if (items := access.to(recommender.model)).allows():
                lists.append(Recommendations(owner, recommender, items))
                lists.append(SimilarUsers(owner, recommender, access.to(get_user_model())))
    return [each for each in lists if each.access.allows()]

"""What every feature can do: check and fingerprint itself, give terms, and say what is shared."""

import re
from collections.abc import Callable, Collection, Hashable, Iterable, Iterator, Mapping, Sequence
from datetime import datetime
from math import isfinite
from typing import TYPE_CHECKING, Any, NamedTuple

from django.db.models import Model, Q, QuerySet
from django.utils.text import camel_case_to_spaces, capfirst
from django.utils.translation import gettext, ngettext

from django_jaccard_rec.db.keys import Key, KeyIn
from django_jaccard_rec.db.paths import path_error
from django_jaccard_rec.limits import MAX_WEIGHT
from django_jaccard_rec.scoring import Scoring
from django_jaccard_rec.text.folding import encodable

if TYPE_CHECKING:
    from django_jaccard_rec.features.interactions import Interactions
    from django_jaccard_rec.recommenders import Recommender

type Terms = Mapping[Key, Sequence[Hashable]]
type Problems = Iterator[tuple[int, str, str]]  # A check's number, message and hint.

_NAMED_IN_TEXT = 5


class Side(NamedTuple):
    """Some items, and the feature that they are compared by."""

    recommender: "Recommender"
    feature: Feature
    keys: Sequence[Key]


class Shared(NamedTuple):
    total: int = 0
    names: tuple[str, ...] = ()  # The most telling first. Only those that the reader may see.
    verb: Any = None  # The site's own for a favourite, in the past tense.


class Comparison(NamedTuple):
    """One item, and the entries of its list."""

    own: Side
    others: Side
    stored: Mapping[Key, Shared]  # What the last run noted for this feature, by entry.
    for_staff: bool
    hidden_keys: Callable[[type[Model], Collection[Key]], set[Key]]  # From the public.

    def read_both(
        self, read: Callable[[Side], Mapping[Key, Sequence[Any]]]
    ) -> tuple[Sequence[Any], dict[Key, Sequence[Any]]]:
        """What `read` gives for the owner and for each entry: in one call, within one model."""
        own, others = self.own, self.others
        if own.recommender is others.recommender:
            mine = theirs = read(own._replace(keys=[*own.keys, *others.keys]))
        else:
            mine, theirs = read(own), read(others)
        return mine.get(own.keys[0], ()), {key: theirs.get(key, ()) for key in others.keys}


class Feature:
    """The base of all features. A site's own defines `terms_of`.

    `lookups` names the ORM paths that it reads, so that changes to them are noticed. Public
    reasons name its terms only if `named` is true. `weight` is relative to the other features.
    """

    lookups: Sequence[str] = ()
    named = False
    weight: float = 1.0

    reads_favourites = False  # The recommender's own, which evaluation holds back.
    reads_views = False  # Those that `track_visit` records.
    reads_groups = False  # A site's orders and the like.

    def __init__(self, *, weight: float | None = None) -> None:
        if weight is not None:
            self.weight = weight

    def __repr__(self) -> str:
        options = [f"{name}={value!r}" for name, value in vars(self).items() if name != "lookups"]
        return f"{type(self).__name__}({', '.join([*map(repr, self.lookups), *options])})"

    @property
    def kind(self) -> str:
        """Features of one kind are compared across models."""
        return camel_case_to_spaces(type(self).__name__)

    @property
    def label(self) -> str:
        return capfirst(self.kind)

    def terms_of(self, obj: Any) -> Iterable[object]:
        """The terms of one object, which may be unsaved. They are compared by their `str()`."""
        raise NotImplementedError

    def problems(self, model: type[Model]) -> Problems:
        """What is wrong with this feature on `model`."""
        weight = self.weight
        if not (isinstance(weight, int | float) and isfinite(weight) and 0 < weight <= MAX_WEIGHT):
            message = f"The weight of {self!r} must be above 0 and at most {MAX_WEIGHT}."
            yield 5, message, "Weights are relative, 1 by default. To turn a feature off, drop it."
        if type(self).read is Feature.read and type(self).terms_of is Feature.terms_of:
            yield 3, f"{type(self).__name__} gives no terms.", "Define terms_of(self, obj)."
        if is_list_of(self.lookups, str):
            yield from path_problems(model, self.lookups, repr(self))
        else:
            yield (
                4,
                f"{self!r} must be given field names.",
                'Name them one by one: "title", "body".',
            )

    def slow_problems(self, model: type[Model]) -> Problems:
        """Those that take libraries or a query to find, and so are not looked for at start-up."""
        yield from ()

    def paths(self, recommender: "Recommender") -> Sequence[str]:
        """Every ORM path whose changes can change the terms."""
        return self.lookups

    def fingerprint(self) -> str:
        """The same in every process. When it changes, the next run is a full one."""
        declared = {"lookups": self.lookups, "weight": self.weight, **vars(self)}
        return f"{type(self).__module__}.{type(self).__qualname__}{_stable(declared)}"

    def boosted_weight(self, scoring: Scoring) -> float:
        return float(self.weight)

    def interactions(self, recommender: "Recommender") -> "Interactions | None":
        """What people did, if that is what it is made of. Runs then read it in place of terms."""
        return None

    def has_terms(self, recommender: "Recommender", key: Key) -> bool:
        return bool(self.read(recommender, [key], None))

    @property
    def subject(self) -> Hashable:
        """Features with the same subject share a sentence in reasons."""
        return self.kind

    def table(self, recommender: "Recommender") -> type[Model]:
        """The model that `read` queries, for routers."""
        return recommender.model

    def is_unused(self, recommender: "Recommender", using: str) -> bool:
        """Whether one query shows that no item has a term."""
        return False

    def has_news(self, recommender: "Recommender", since: datetime) -> bool:
        """Whether data has arrived that is not recorded as a change, as page views are not."""
        return False

    def read(self, recommender: "Recommender", keys: Sequence[Key], using: str | None) -> Terms:
        """The terms of those of the given items that have any. A term may repeat."""
        items: QuerySet[Any] = recommender.model._base_manager.using(using)
        terms = {}
        for item in items.filter(KeyIn("pk", keys)).order_by():
            try:
                terms[item.pk] = self.read_unsaved(recommender, item, ())
            except Exception as error:
                error.add_note(f"{self!r} was reading {item._meta.label} {item.pk}.")
                raise
        return {key: found for key, found in terms.items() if found}

    def read_unsaved(
        self, recommender: "Recommender", obj: Model, tags: Iterable[str]
    ) -> Sequence[Hashable]:
        """What `read` would give for `obj` if it were saved with these folded tag names."""
        terms = self.terms_of(obj) or ()
        return [str(term) for term in ([terms] if isinstance(terms, str) else terms)]

    def shared(self, comparison: Comparison) -> dict[Key, Shared]:
        """For each entry, what it has in common with the list's owner."""
        own, others = comparison.read_both(
            lambda side: side.feature.read(side.recommender, side.keys, None)
        )
        names = {term: str(term) for term in own}
        return in_common(names, others, named=self.named or comparison.for_staff)

    def sentence(self, shared: Shared) -> str:
        if shared.names:
            return gettext("In common: %(names)s.") % {"names": listed(shared.names)}
        text = ngettext("%(count)d detail in common.", "%(count)d details in common.", shared.total)
        return text % {"count": shared.total}


def in_common(names: Mapping[Any, str | None], others: Terms, *, named: bool) -> dict[Key, Shared]:
    """`names` has the owner's terms, in the order of reasons. One with `None` is only counted."""
    shared = {}
    for key, terms in others.items():
        if common := names.keys() & terms:
            found = (name for term, name in names.items() if named and name and term in common)
            shared[key] = Shared(len(common), tuple(dict.fromkeys(map(encodable, found))))
    return shared


def listed(names: Sequence[str]) -> str:
    # Translators: separates the members of a list.
    text = gettext(", ").join(names[:_NAMED_IN_TEXT])
    if len(names) <= _NAMED_IN_TEXT:
        return text
    more = len(names) - _NAMED_IN_TEXT
    return gettext("%(names)s and %(more)d more") % {"names": text, "more": more}


def is_list_of(value: object, kind: Any) -> bool:
    return isinstance(value, list | tuple) and all(isinstance(each, kind) for each in value)


def path_problems(model: type[Model], paths: Iterable[str], where: str) -> Problems:
    for path in paths:
        if error := path_error(model, path):
            yield 4, f"{where} names {path!r}, which {model._meta.label} lacks.", error


def _stable(value: Any) -> str:
    """Like `repr`, without what differs between processes: addresses and the order of sets."""
    if isinstance(value, Q):
        value = [value.connector, value.negated, *value.children]
    if isinstance(value, Mapping):
        value = set(map(_stable, value.items()))
    if isinstance(value, set | frozenset):
        value = sorted(map(_stable, value))
    if isinstance(value, list | tuple):
        return f"[{', '.join(map(_stable, value))}]"
    if isinstance(value, QuerySet):  # Its repr would list today's rows.
        return value.model._meta.label  # type: ignore[no-any-return]
    if isinstance(value, datetime):  # Such as now() less a year, which differs in each process.
        return str(value.date())
    return re.sub(r" at 0x[0-9a-fA-F]+", "", repr(value))


def counterparts(source: "Recommender", target: "Recommender") -> list[Feature | None]:
    """For each feature of `source`, the one of `target` that it is compared with, if any.

    The first `Words` meets the first `Words`, the second the second, and so on for each kind.
    """
    unmatched = list(target.features)
    matches: list[Feature | None] = []
    for feature in source.features:
        match = next((other for other in unmatched if other.kind == feature.kind), None)
        if match is not None:
            unmatched.remove(match)
        matches.append(match)
    return matches

"""What an item has in common with others, read live and fit to show to a visitor."""

from collections.abc import Callable, Hashable, Iterable, Sequence
from typing import Any, NamedTuple

from django.contrib.auth import get_user_model
from django.db.models import BooleanField, Count
from django.db.models.constants import LOOKUP_SEP
from django.template.defaultfilters import yesno

from django_jaccard_rec.db.keys import Key, KeyIn, root_model
from django_jaccard_rec.db.paths import fields_along, is_same_object
from django_jaccard_rec.features import Fans, Feature, Tags, Values, Words, text_of
from django_jaccard_rec.models import Tag
from django_jaccard_rec.recommenders import Recommender
from django_jaccard_rec.registry import recommenders


class Side(NamedTuple):
    """Some items, and the feature that they are compared by."""

    recommender: Recommender
    feature: Feature
    keys: Sequence[Key]


class Shared(NamedTuple):
    total: int = 0
    names: tuple[str, ...] = ()  # Only the terms that are safe to name.


def shared_terms(own: Side, others: Side) -> dict[Key, Shared]:
    """For each of `others`, what it shares with the one item of `own`."""
    if isinstance(own.feature, Fans):
        return _shared_fans(own, others)
    own_terms = set[Hashable]().union(*own.feature.read(own.recommender, own.keys, None).values())
    terms = {
        key: common
        for key, theirs in others.feature.read(others.recommender, others.keys, None).items()
        if (common := own_terms.intersection(theirs))
    }
    names = _names(own, set().union(*terms.values())) if terms else {}
    return {
        key: Shared(len(found), tuple(dict.fromkeys(n for t, n in names.items() if t in found)))
        for key, found in terms.items()
    }


def _shared_fans(own: Side, others: Side) -> dict[Key, Shared]:
    # Counted by the database, since an item can have any number of fans.
    fans = own.recommender.favourite_rows().filter(item_key=own.keys[0]).values("user_key")
    rows = others.recommender.favourite_rows().filter(
        KeyIn("item_key", others.keys), user_key__in=fans
    )
    counts = rows.values_list("item_key").annotate(Count("user_key", distinct=True))
    return {key: Shared(count) for key, count in counts}


def _names(own: Side, terms: set[Hashable]) -> dict[Hashable, str]:
    feature = own.feature
    if isinstance(feature, Tags):
        tags = Tag.objects.filter(KeyIn("pk", terms)).values_list("folded", "pk", "name")
        return {pk: name for _, pk, name in sorted(tags)}
    if not isinstance(feature, Words | Values):
        return {}
    paths = [fields_along(own.recommender.model, lookup) for lookup in feature.lookups]
    rows = feature.values(own.recommender.model, own.keys, None)
    values = [row for row in rows if not any(map(_is_private, paths[row[1]]))]
    if isinstance(feature, Words):
        spellings = feature.splitter().spellings([text_of(value) for _, _, value in values])
        return {stem: word for stem, word in reversed(spellings.items()) if stem in terms}
    names: dict[Hashable, str] = {}
    for position, path in enumerate(paths):
        members = {
            term: member
            for key, at, value in values
            if at == position
            for member in (value if isinstance(value, list) else [value])
            for term in feature.terms(own.recommender, [(key, at, member)]).get(key, ())
            if term in terms
        }
        if members:
            is_transformed = len(path) <= feature.lookups[position].count(LOOKUP_SEP)
            label = str if is_transformed else _labeller(path[-1], members.values())
            labels = {term: label(member) for term, member in members.items()}
            names.update(sorted(labels.items(), key=lambda pair: pair[1]))
    return names


def _is_private(field: Any) -> bool:
    """Whether a relation leads to users, to what they own, or to items that may be hidden."""
    if not field.is_relation or is_same_object(field):
        return False
    model, user_model = field.related_model, get_user_model()
    relations = [f.related_model for f in model._meta.fields if f.is_relation]
    is_owned = root_model(user_model) in map(root_model, relations)
    return is_owned or root_model(model) in map(root_model, [user_model, *recommenders])


def _labeller(field: Any, values: Iterable[Any]) -> Callable[[Any], str]:
    if field.is_relation:
        name = field.target_field.name if field.concrete and not field.many_to_many else "pk"
        objects = field.related_model._base_manager.in_bulk(list(values), field_name=name)
        return lambda value: str(objects.get(value, value))
    if field.choices:
        choices = dict(field.flatchoices)
        return lambda value: str(choices.get(value, value))
    if isinstance(field, BooleanField):
        return lambda value: f"{field.verbose_name}: {yesno(value)}"
    return lambda value: value if isinstance(value, str) else f"{field.verbose_name}: {value}"

"""A warning for declarations that would show one person's behaviour."""

import re
from typing import Any

from django.contrib.auth import get_user_model
from django.core import checks
from django.db.models import Model

from django_jaccard_rec.checks.declarations import problems_of
from django_jaccard_rec.db.keys import root_model
from django_jaccard_rec.db.paths import fields_along
from django_jaccard_rec.features import Values
from django_jaccard_rec.registry import recommenders

_BEHAVIOUR = re.compile(
    r"(?:^|_)(?:session|visit|visitor|ip|order|basket|cart|customer|fans|liked|likers?)(?:_|$)"
)


def check_behaviour_in_values(**kwargs: Any) -> list[checks.CheckMessage]:
    return [
        checks.Warning(
            f"Values({path!r}) looks like what people did. One person is enough to relate two "
            "items through it, so a public list can show what that person read or liked.",
            hint=f"Use Together({path!r}), which waits for {recommender.scoring.min_people} "
            "people. If the values are public facts, such as co-authors, silence this check.",
            obj=recommender.label,
            id="jaccard_rec.W016",
        )
        for recommender in recommenders.values()
        if not problems_of(recommender) and recommender.scoring.min_people > 1
        for feature in recommender.features
        if isinstance(feature, Values)
        for path in feature.lookups
        if _looks_like_behaviour(recommender.model, path)
    ]


def _looks_like_behaviour(model: type[Model], path: str) -> bool:
    """Only a guess, and so only a warning: a table of likes and one of authors look the same."""
    fields = fields_along(model, path)
    if not any(field.one_to_many or field.many_to_many for field in fields):
        return False
    users = root_model(get_user_model())
    has_people = any(f.related_model and root_model(f.related_model) is users for f in fields[1:2])
    return (fields[0].one_to_many and has_people) or any(_BEHAVIOUR.search(f.name) for f in fields)

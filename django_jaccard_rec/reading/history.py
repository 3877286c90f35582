"""Items related to several items at once: a reading history or a basket."""

from collections.abc import Iterable
from typing import Any

from django.db.models import Model

from django_jaccard_rec.db.keys import Key, key_kind
from django_jaccard_rec.db.routing import is_at_home
from django_jaccard_rec.limits import MAX_BASKET
from django_jaccard_rec.reading.combining import combined, refill
from django_jaccard_rec.reading.instances import Source
from django_jaccard_rec.reading.partitions import Within, keep_within
from django_jaccard_rec.reading.personal import leave_out_dismissed
from django_jaccard_rec.reading.reader import Draft, Reader
from django_jaccard_rec.reading.stored import estimates_of, item_lists
from django_jaccard_rec.recommenders import Recommender
from django_jaccard_rec.recommenders.arguments import (
    as_objects,
    check_count,
    narrowed_to,
    parse_key,
)
from django_jaccard_rec.recommenders.visibility import Narrowing
from django_jaccard_rec.registry import recommender_for

_SPARE = 10
_USUAL_FADING = 0.6  # Until a full run has estimated the site's own.


def recommended_from(
    history: Iterable[Any] | None,
    model: type[Model] | str | None = None,
    *,
    count: int = 5,
    user: Any = None,
    queryset: Narrowing = None,
    name: str = "",
    within: Within = None,
) -> list[Any]:
    """The items most likely to follow a reading history or a basket, best first.

    Args:
        history: Up to 200 objects or keys, oldest first. The newest weigh most. Those that are
            hidden, deleted or malformed are skipped.
        model: The model that the keys belong to. Objects need none.
        count: The most items to return.
        user: The reader, whose dismissals are left out. `None` is an anonymous one.
        queryset: Narrows the items, and decides how they are loaded.
        name: The named list to read in place of the main one.
        within: An object whose partition the list keeps to. The default is those of `history`.
    """
    check_count(count)
    recommender, keys = parse_history(history, model, name)
    if recommender is None or not keys:
        return []
    reader = Reader(recommender, user, narrowed_to(model, queryset, recommender), count)
    places, draft = reader.places(keys, reader.shown), Draft(set(keys))
    if not places:
        return []
    if reader.columns:
        draft.keep_beside(places.values())
        keep_within(reader, draft, within)
    if reader.user.is_authenticated:
        leave_out_dismissed(reader, draft)
    shown = [key for key in reversed(keys) if key in places]
    lists = item_lists(recommender, recommender.model, shown)
    if blocks := {key for owned in lists.values() for key in owned.blocks}:
        pins = {key for owned in lists.values() for key in owned.pins}
        reader.leave_out([(draft, blocks, pins - blocks)])
    fading = fading_of(recommender) if len(lists) > 1 else 1
    # The best few nearly always do, and sorting and sending all would double the cost.
    most = reader.room(draft) + _SPARE
    ranking = combined(lists, fading, Source.SIMILAR, most)
    reader.fill([(draft, ranking)])
    if reader.is_short(draft) and len(ranking) >= most:
        ranking = combined(lists, fading, Source.SIMILAR)
        reader.fill_from_many([(draft, ranking)])
    if recommender.refill:
        refill(reader, [(draft, ranking)])
    return reader.finish(draft)


def parse_history(
    history: Iterable[Any] | None, model: type[Model] | str | None, name: str
) -> tuple[Recommender | None, list[Key]]:
    """The recommender, if anything names one, and the keys, each at its last place."""
    # A session has no history at first, and a template gives "" for what is missing.
    members: list[Any] = [] if history is None or history == "" else as_objects(history)
    # One object stands for all that come from its model and database.
    samples = {
        (each.__class__, each._state.db): each for each in members if isinstance(each, Model)
    }
    models = {each for each, _ in samples}
    found = {recommender_for(each, name) for each in [*models, *([model] if model else [])]}
    if len(found) > 1:
        labels = ", ".join(sorted(each.label for each in found))
        raise ValueError(f"recommended_from() takes items of one model, not of {labels}.")
    if not found:
        if any(each is not None for each in members):
            raise TypeError('Keys need their model, as in recommended_from(keys, "blog.Post").')
        return None, []
    (recommender,) = found
    foreign = {origin for origin, each in samples.items() if not is_at_home(each)}
    parsed = [_key(recommender.model, each, foreign) for each in reversed(members)]
    keys = list(dict.fromkeys(key for key in parsed if key is not None))[::-1]
    if len(keys) > MAX_BASKET:
        raise ValueError(
            f"recommended_from() takes at most {MAX_BASKET} objects, not {len(keys)}. "
            "Pass the most recent ones."
        )
    return recommender, keys


def fading_of(recommender: Recommender) -> float:
    """What an item of a history weighs, beside the one after it."""
    fading = recommender.scoring.history_fading
    if fading is None:
        fading = estimates_of(recommender).get("history_fading")
    return _USUAL_FADING if fading is None else fading


def _key(model: type[Model], member: Any, foreign: set[Any]) -> Key | None:
    if not isinstance(member, Model):
        return None if member is None else parse_key(model, str(member))
    if member._state.adding or (foreign and (member.__class__, member._state.db) in foreign):
        return None
    return None if (key := member.pk) is None else key_kind(model).parse(key)

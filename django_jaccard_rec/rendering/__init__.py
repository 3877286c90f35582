"""What the template tags do, apart from any template language.

Each function takes the page's context and gives a `Fragment`.
"""

from collections.abc import Callable

from django_jaccard_rec.rendering import buttons, lists, visits
from django_jaccard_rec.rendering.fragments import Fragment
from django_jaccard_rec.rendering.lists import prefetch_related_items

__all__ = ["FRAGMENTS", "Fragment", "prefetch_related_items"]

FRAGMENTS: tuple[Callable[..., Fragment], ...] = (
    *lists.FRAGMENTS,
    buttons.favourite_button,
    buttons.dismiss_button,
    visits.track_visit,
    visits.recommended_from_visit,
)

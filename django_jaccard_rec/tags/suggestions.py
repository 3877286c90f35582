from django.db.models import BooleanField, ExpressionWrapper, Q
from django.db.models.functions import Length

from django_jaccard_rec.models import Tag
from django_jaccard_rec.text.tag_names import clean_name

_MOST_SUGGESTIONS = 10


def suggest(text: str) -> list[str]:
    """The names that contain `text`: first those that start with it, and the shortest."""
    typed, _ = clean_name(text)
    if not typed:
        return []
    starts = ExpressionWrapper(Q(folded__startswith=typed), BooleanField())
    tags = Tag.objects.filter(folded__contains=typed)
    tags = tags.order_by(starts.desc(), Length("folded"), "folded")
    return list(tags.values_list("name", flat=True)[:_MOST_SUGGESTIONS])

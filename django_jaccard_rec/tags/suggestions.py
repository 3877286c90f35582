from django.db.models import BooleanField, ExpressionWrapper, Q
from django.db.models.functions import Length

from django_jaccard_rec.models import Tag
from django_jaccard_rec.text.tag_names import clean_name, clean_names, format_tags, split_tags

_MOST_SUGGESTIONS = 10


def suggest(text: str) -> list[dict[str, str]]:
    """Tags like the last one in `text`: each `name`, and the `text` that choosing it gives."""
    *finished, unfinished = split_tags(text)
    typed, _ = clean_name(unfinished.lstrip('"“'))
    if not typed:
        return []
    present = clean_names(finished)
    tags = Tag.objects.filter(folded__contains=typed).exclude(folded__in=present)
    starts = ExpressionWrapper(Q(folded__startswith=typed), BooleanField())
    tags = tags.order_by(starts.desc(), Length("folded"), "folded")
    return [
        {"name": name, "text": format_tags([*present.values(), name]) + ", "}
        for name in tags.values_list("name", flat=True)[:_MOST_SUGGESTIONS]
    ]

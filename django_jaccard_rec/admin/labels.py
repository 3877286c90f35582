"""Names for the items and users that rows refer to, without giving away those out of bounds."""

from collections import defaultdict
from collections.abc import Iterable

from django.contrib.admin import AdminSite
from django.contrib.contenttypes.models import ContentType
from django.http import HttpRequest
from django.utils.html import format_html
from django.utils.text import capfirst
from django.utils.translation import gettext as _

from django_jaccard_rec.admin.access import Access
from django_jaccard_rec.recommenders.arguments import parse_key

# A content type's id, and a key as text.
type Reference = tuple[int, str]

MOST_LISTED = 100


def labels_of(
    site: AdminSite, request: HttpRequest, references: Iterable[Reference]
) -> dict[Reference, str]:
    """A link to each object that may be viewed, and the model and key of the rest."""
    by_type = defaultdict(set)
    for type_id, text in references:
        by_type[type_id].add(text)
    labels: dict[Reference, str] = {}
    for type_id, texts in by_type.items():
        content_type = ContentType.objects.get_for_id(type_id)
        labels |= {(type_id, text): f"{capfirst(content_type.name)} #{text}" for text in texts}
        if model := content_type.model_class():
            access = Access(site, request, model)
            for obj in access.load({parse_key(model, text) for text in texts} - {None}).values():
                link = access.link(obj)
                anchor = format_html('<a href="{}">{}</a>', link.change_url, link.label)
                labels[type_id, link.key] = anchor if link.change_url else link.label
    return labels


def with_remainder(lines: list[str], total: int) -> list[str]:
    """The first lines of `total`, and one that says how many more there are."""
    more = total - len(lines)
    return [*lines, _("…and %(count)d more") % {"count": more}] if more > 0 else lines

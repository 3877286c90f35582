"""Which Wagtail pages anyone may see."""

from typing import Any

from django.db.models import Q, QuerySet

from django_jaccard_rec.db.keys import KeyIn, root_model


def public_pages(model: Any) -> QuerySet[Any]:
    """The live pages of a type that Wagtail serves with no log-in and no password.

    `live().public()` is not enough: it keeps the aliases of a restricted page, and their children.
    """
    pages = root_model(model)._base_manager.order_by().values_list("pk", "path")
    private: dict[int, str] = {}
    found = dict(pages.filter(view_restrictions__isnull=False))
    while not found.keys() <= private.keys():
        private |= found
        found = dict(pages.filter(KeyIn("alias_of", found)))
    sections = Q(*[Q(path__startswith=path) for path in private.values()], _connector=Q.OR)
    public: QuerySet[Any] = model.objects.live().exclude(sections)
    return public

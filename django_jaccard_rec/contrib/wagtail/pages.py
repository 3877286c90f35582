"""Which Wagtail pages anyone may see, and on which site."""

from typing import Any

from django.conf import settings
from django.db.models import Case, F, IntegerField, Q, QuerySet, When
from django.http import HttpRequest
from wagtail.models import Locale, Site

from django_jaccard_rec.db.keys import KeyIn, root_model
from django_jaccard_rec.recommenders.partitions import ImpliedPartitions, Partition


def public_pages(model: Any, *, across_sites: bool = False) -> QuerySet[Any]:
    """The live pages of type `model` that a Site serves with no log-in and no password.

    A recommender that returns them keeps each list within one Site and one locale. With
    `across_sites`, it leaves that to `partition_by`.
    """
    pages = root_model(model)._base_manager.order_by()
    roots = _site_roots(pages)
    public: QuerySet[Any] = model.objects.live().exclude(_under(_private_paths(pages)))
    public = public.filter(_under([root.path for root in roots])) if roots else public.none()
    return public if across_sites else _SitesAndLocales(roots).attach(public)


def _site_roots(pages: QuerySet[Any]) -> list[Any]:
    """The pages that addresses start from, deepest first. Wagtail's own cache of them can lag."""
    same = "translation_key" if getattr(settings, "WAGTAIL_I18N_ENABLED", False) else "pk"
    roots = pages.filter(**{f"{same}__in": Site.objects.order_by().values(f"root_page__{same}")})
    rows = roots.values_list("pk", "path", "locale", "translation_key", named=True)
    return sorted(rows, key=lambda root: -len(root.path))


def _private_paths(pages: QuerySet[Any]) -> list[str]:
    """`public()` is not enough: it keeps the aliases of a restricted page, and their children."""
    pages = pages.values_list("pk", "path")
    private: dict[int, str] = {}
    found = dict(pages.filter(view_restrictions__isnull=False))
    while not found.keys() <= private.keys():
        private |= found
        found = dict(pages.filter(KeyIn("alias_of", found)))
    return list(private.values())


def _under(paths: list[str]) -> Q:
    return Q(*[Q(path__startswith=path) for path in paths], _connector=Q.OR)


class _SitesAndLocales(ImpliedPartitions):
    def __init__(self, roots: list[Any]) -> None:
        # A page under two roots, as in an intranet below the home page, belongs to the nearer.
        nearest = [When(path__startswith=root.path, then=root.pk) for root in roots]
        site = Case(*nearest, output_field=IntegerField())
        super().__init__({"site": site, "locale": F("locale")})
        self.roots = roots

    def of_request(self, request: HttpRequest | None) -> Partition:
        roots = self.roots
        if len(roots) > 1 and (site := Site.find_for_request(request)):
            roots = [r for r in roots if r.translation_key == site.root_page.translation_key]
            if len(roots) > 1:
                active = Locale.get_active().pk
                translated = [root for root in roots if root.locale == active]
                roots = translated or [root for root in roots if root.pk == site.root_page_id]
        return {"site": roots[0].pk, "locale": roots[0].locale} if len(roots) == 1 else {}

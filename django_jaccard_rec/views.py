"""Mixins for a site's own views, and the view behind the favourite and dismiss buttons."""

from typing import Any

from django.contrib.auth.decorators import login_not_required
from django.contrib.auth.views import redirect_to_login
from django.core.exceptions import ImproperlyConfigured
from django.db import transaction
from django.db.models import Model, QuerySet
from django.http import Http404, HttpRequest, HttpResponse, HttpResponseRedirect, JsonResponse
from django.urls import get_script_prefix
from django.utils.decorators import method_decorator
from django.utils.http import url_has_allowed_host_and_scheme
from django.views.decorators.csrf import csrf_protect
from django.views.generic.base import ContextMixin, View

from django_jaccard_rec.favourites import dismiss, favourite, undismiss, unfavourite
from django_jaccard_rec.reading.personal import recommended_for
from django_jaccard_rec.reading.related import related_items
from django_jaccard_rec.recommenders.arguments import parse_key
from django_jaccard_rec.recommenders.visibility import visible
from django_jaccard_rec.registry import recommenders

__all__ = ["RecommendedItemsMixin", "RelatedItemsMixin"]

# What each button's URL writes, and whether that leaves the button pressed.
ACTIONS = {
    "favourite": (favourite, True),
    "unfavourite": (unfavourite, False),
    "dismiss": (dismiss, True),
    "undismiss": (undismiss, False),
}


class RelatedItemsMixin(ContextMixin):
    """Puts `related_items` in the context of a `DetailView`."""

    request: HttpRequest
    object: Any
    related_items_count = 5
    related_items_model: type[Model] | str | None = None

    def get_related_items_queryset(self) -> QuerySet[Any] | None:
        return None

    def get_context_data(self, **kwargs: Any) -> dict[str, Any]:
        items = related_items(
            self.object,
            count=self.related_items_count,
            user=getattr(self.request, "user", None),
            queryset=self.get_related_items_queryset(),
            model=self.related_items_model,
        )
        return super().get_context_data(**{"related_items": items, **kwargs})


class RecommendedItemsMixin(ContextMixin):
    """Puts `recommended_items`, for the request's user, in the context of any generic view."""

    request: HttpRequest
    recommended_items_count = 5
    recommended_items_model: type[Model] | str | None = None

    def get_recommended_items_queryset(self) -> QuerySet[Any] | None:
        return None

    def get_context_data(self, **kwargs: Any) -> dict[str, Any]:
        model = self.recommended_items_model or getattr(self, "model", None)
        if model is None:
            raise ImproperlyConfigured(
                f"{type(self).__name__} must set recommended_items_model, such as 'blog.Post'."
            )
        items = recommended_for(
            getattr(self.request, "user", None),
            model,
            count=self.recommended_items_count,
            queryset=self.get_recommended_items_queryset(),
        )
        return super().get_context_data(**{"recommended_items": items, **kwargs})


# It sends visitors to log in itself, so that they come back to their page and not to this URL.
# It reads and then writes, which in one transaction SQLite refuses beside another writer.
@method_decorator(
    [login_not_required, csrf_protect, transaction.non_atomic_requests], name="dispatch"
)
class ButtonView(View):
    """Applies one of `ACTIONS` to the request's user and the posted item."""

    action = ""

    def post(self, request: HttpRequest) -> HttpResponse:
        wants_json = request.headers.get("Accept") == "application/json"
        if not request.user.is_authenticated:
            if wants_json:
                return JsonResponse({"error": "login_required"}, status=403)
            return redirect_to_login(self._next_url())
        write, active = ACTIONS[self.action]
        write(request.user, self._item())
        if wants_json:
            return JsonResponse({"active": active})
        return HttpResponseRedirect(self._next_url())

    def _item(self) -> Model:
        """The posted item. Whatever is wrong with it, the answer is the same."""
        label, text = self.request.POST.get("model"), self.request.POST.get("key", "")
        for model, recommender in recommenders.items():
            is_writable = not (self.action.endswith("favourite") and recommender.favourites)
            if model._meta.label_lower == label and is_writable:
                items = visible(recommender, self.request.user)
                item: Model | None = items.filter(pk=parse_key(model, text)).first()
                if item is not None:
                    return item
        raise Http404("No such item.")

    def _next_url(self) -> str:
        request, url = self.request, self.request.POST.get("next", "")
        is_safe = url_has_allowed_host_and_scheme(url, {request.get_host()}, request.is_secure())
        return url if is_safe else get_script_prefix()

"""The view behind the favourite and dismiss buttons."""

from django.contrib.auth.decorators import login_not_required
from django.contrib.auth.views import redirect_to_login
from django.db import transaction
from django.db.models import Model
from django.http import Http404, HttpRequest, HttpResponse, HttpResponseRedirect, JsonResponse
from django.urls import get_script_prefix
from django.utils.decorators import method_decorator
from django.utils.http import url_has_allowed_host_and_scheme
from django.views.decorators.csrf import csrf_protect
from django.views.generic.base import View

from django_jaccard_rec.favourites import dismiss, favourite, undismiss, unfavourite
from django_jaccard_rec.recommenders.arguments import parse_key
from django_jaccard_rec.recommenders.visibility import visible
from django_jaccard_rec.registry import recommenders

# What each button's URL writes, and whether that leaves the button pressed.
ACTIONS = {
    "favourite": (favourite, True),
    "unfavourite": (unfavourite, False),
    "dismiss": (dismiss, True),
    "undismiss": (undismiss, False),
}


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
        for (model, _), recommender in recommenders.items():
            is_writable = recommender.fans.is_writable or not self.action.endswith("favourite")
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

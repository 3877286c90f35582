"""The endpoints behind the favourite and dismiss buttons."""

from hashlib import sha256

from django.contrib import messages
from django.contrib.auth.views import redirect_to_login
from django.core.exceptions import ObjectDoesNotExist
from django.http import (
    Http404,
    HttpRequest,
    HttpResponse,
    HttpResponseRedirect,
    JsonResponse,
    QueryDict,
)
from django.urls import get_script_prefix, reverse
from django.utils.http import url_has_allowed_host_and_scheme, urlencode
from django.utils.translation import gettext as _
from django.views.decorators.csrf import csrf_protect
from django.views.decorators.http import require_GET, require_POST

from django_jaccard_rec.favourites import dismiss, favourite, undismiss, unfavourite
from django_jaccard_rec.recommenders import Recommender
from django_jaccard_rec.recommenders.arguments import parse_key
from django_jaccard_rec.recommenders.visibility import visible
from django_jaccard_rec.rendering.buttons import pressed_keys
from django_jaccard_rec.views.requests import endpoint, is_from_own_page, recommenders_labelled

# What each button's URL writes, and whether that leaves the button pressed.
ACTIONS = {
    "favourite": (favourite, True),
    "unfavourite": (unfavourite, False),
    "dismiss": (dismiss, True),
    "undismiss": (undismiss, False),
}
_SESSION_KEY = "jaccard_rec_presses"
_PRESSES_KEPT = 10


@endpoint
@require_POST
def press(request: HttpRequest, action: str) -> HttpResponse:
    """Apply one of `ACTIONS` to the request's user and the posted item."""
    # Logging in changes the CSRF token, and pages that are already open keep the old one.
    view = _press if is_from_own_page(request) else csrf_protect(_press)
    return view(request, action)


def _press(request: HttpRequest, action: str) -> HttpResponse:
    wants_json = request.headers.get("Accept") == "application/json"
    if not request.user.is_authenticated:
        if wants_json:
            return JsonResponse({"error": "login_required"}, status=403)
        return redirect_to_login(_postpone(request, action))
    if not _apply(request, action, request.POST):
        # A plain form goes back to its page, which an error page would replace.
        if "text/html" not in request.headers.get("Accept", ""):
            raise Http404("No such item.")
        _say_gone(request)
    if wants_json:
        return JsonResponse({"active": ACTIONS[action][1]})
    return HttpResponseRedirect(_next_url(request, request.POST))


def _postpone(request: HttpRequest, action: str) -> str:
    """Note the press in the session. Gives the address that completes it after logging in."""
    data = {name: request.POST.get(name, "") for name in ("model", "key")}
    waiting = [*request.session.get(_SESSION_KEY, []), _fingerprint(action, request.POST)]
    request.session[_SESSION_KEY] = waiting[-_PRESSES_KEPT:]
    query = urlencode({"action": action, **data, "next": _next_url(request, request.POST)})
    return f"{reverse('jaccard_rec:resume')}?{query}"


@endpoint
@require_GET
def resume(request: HttpRequest) -> HttpResponse:
    """Complete the press that led to logging in, once, and only in the session that made it."""
    action, waiting = request.GET.get("action", ""), request.session.get(_SESSION_KEY, [])
    if request.user.is_authenticated and (done := _fingerprint(action, request.GET)) in waiting:
        request.session[_SESSION_KEY] = [other for other in waiting if other != done]
        if not _apply(request, action, request.GET):
            _say_gone(request)
    return HttpResponseRedirect(_next_url(request, request.GET))


@endpoint
@require_GET
def pressed(request: HttpRequest, action: str) -> HttpResponse:
    """The keys whose button is pressed, for a page that may be out of date."""
    if not (found := recommenders_labelled(request.GET.get("model"))):
        raise Http404("No such model.")
    keys = pressed_keys(found[0], action, request.user) if _can_write(found[0], action) else ()
    return JsonResponse({"keys": sorted(map(str, keys))})


def _apply(request: HttpRequest, action: str, data: QueryDict) -> bool:
    """False if there is no such item for this user, whatever the reason."""
    for recommender in recommenders_labelled(data.get("model")):
        key = parse_key(recommender.model, data.get("key", ""))
        items = visible(recommender, request.user).filter(pk=key)
        if _can_write(recommender, action) and (item := items.first()) is not None:
            try:
                ACTIONS[action][0](request.user, item)
            except ObjectDoesNotExist:  # Deleted just now.
                return False
            return True
    return False


def _say_gone(request: HttpRequest) -> None:
    messages.warning(request, _("This is no longer available."), fail_silently=True)


def _can_write(recommender: Recommender, action: str) -> bool:
    return not action.endswith("favourite") or recommender.fans.is_writable


def _fingerprint(action: str, data: QueryDict) -> str:
    return sha256(ascii((action, data.get("model"), data.get("key"))).encode()).hexdigest()


def _next_url(request: HttpRequest, data: QueryDict) -> str:
    url = data.get("next", "")
    is_safe = url_has_allowed_host_and_scheme(url, {request.get_host()}, request.is_secure())
    return url if is_safe else get_script_prefix()

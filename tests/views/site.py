"""Pages under a strict policy. Those of `/cached/` are also behind a full-page cache."""

from django.contrib.auth import get_user_model, login
from django.http import HttpResponse
from django.shortcuts import redirect
from django.template import engines
from django.urls import include, path
from django.views.decorators.cache import cache_page

from tests.testapp.models import Post

POLICY = "default-src 'self'; require-trusted-types-for 'script'"
BUTTONS = "{% favourite_button post %}{% favourite_button post %}{% dismiss_button post %}"
VISIT = '{% recommended_from_visit "testapp.Post" count=2 reasons=True %}{% track_visit post %}'


def page(request, source, pk=None):
    start = "{% load jaccard_rec %}<!doctype html><title>Post</title><h1>{{ post.title }}</h1>"
    template = engines["django"].from_string(start + source)
    html = template.render({"post": Post.objects.filter(pk=pk).first()}, request)
    return HttpResponse(html, headers={"Content-Security-Policy": POLICY})


def log_in(request):
    login(request, get_user_model().objects.get())
    return redirect(request.GET["next"])


urlpatterns = [
    path("buttons/<pk>/", page, {"source": BUTTONS}),
    path("long/<pk>/", page, {"source": "<br>" * 200 + BUTTONS}),
    path("cached/<pk>/", cache_page(60)(page), {"source": VISIT}),
    path("start/", page, {"source": ""}),
    path("login/", log_in),
    path("favicon.ico", lambda request: HttpResponse()),
    path("recommendations/", include("django_jaccard_rec.urls")),
]

"""An admin site of these tests' own, at an address of its own."""

from django.contrib import admin
from django.contrib.auth.admin import UserAdmin
from django.contrib.auth.models import Group, User
from django.forms import modelform_factory
from django.http import HttpResponse
from django.shortcuts import redirect
from django.template import engines
from django.urls import path

from django_jaccard_rec.admin import FavouriteAdmin, TagAdmin
from django_jaccard_rec.forms import TaggedModelForm
from django_jaccard_rec.models import Favourite, Tag
from tests.admin.site import PostAdmin
from tests.testapp.models import Book, Category, Page, Post

PUBLIC_PAGE = """<!doctype html><link rel="icon" href="/static/admin/img/search.svg">
{{ form.media }}
<form method="post">{% csrf_token %}{{ form }}<input type="submit" name="_save"></form>
<a href="/office/login/">Home</a>"""


class PostInline(admin.TabularInline):
    model = Post
    fields = ["title", "tags"]
    extra = 0


site = admin.AdminSite(name="office")
site.register(Tag, TagAdmin)
site.register(Favourite, FavouriteAdmin)
site.register(User, UserAdmin)
site.register(Group)
site.register(Post, fields=["title", "tags", "published"], list_filter=["tags"])
site.register(Page, search_fields=["tags__name"])
site.register(Book, form=TaggedModelForm)
site.register(Category, inlines=[PostInline])

guarded = admin.AdminSite(name="guarded")
guarded.register(Tag, TagAdmin)
guarded.register(Post, PostAdmin)


def public_form(request):
    form = modelform_factory(Post, fields=["title", "tags"])(request.POST or None)
    form.fields["tags"].required = True
    if form.is_valid():
        form.save()
        return redirect("/office/login/")
    return HttpResponse(engines["django"].from_string(PUBLIC_PAGE).render({"form": form}, request))


urlpatterns = [
    path("office/", site.urls),
    path("guarded/", guarded.urls),
    path("public/", public_form),
]


def strict_policy(get_response):
    def middleware(request):
        response = get_response(request)
        response["Content-Security-Policy"] = "default-src 'self'"
        return response

    return middleware

"""An admin site of these tests' own, at an address of its own."""

from django.contrib import admin
from django.contrib.auth.admin import UserAdmin
from django.contrib.auth.models import Group, User
from django.urls import path

from django_jaccard_rec.admin import FavouriteAdmin, TagAdmin
from django_jaccard_rec.forms import TaggedModelForm
from django_jaccard_rec.models import Favourite, Tag
from tests.testapp.models import Book, Category, Page, Post


class PostInline(admin.StackedInline):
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

urlpatterns = [path("office/", site.urls)]


def strict_policy(get_response):
    def middleware(request):
        response = get_response(request)
        response["Content-Security-Policy"] = "default-src 'self'"
        return response

    return middleware

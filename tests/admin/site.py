"""Two admin sites: one with every page, and one with only the mixin."""

from django.contrib import admin
from django.contrib.auth.admin import UserAdmin
from django.contrib.auth.models import User
from django.urls import path

from django_jaccard_rec.admin import RunAdmin, ScoreAdmin, ScorePanelMixin
from django_jaccard_rec.models import Run, Score
from tests.testapp.models import Page, Post, Product


class PostAdmin(ScorePanelMixin, admin.ModelAdmin):
    """Keeps French posts from staff by its queryset, and German ones one by one."""

    fields = ["title", "language"]
    search_fields = ["title"]

    def get_queryset(self, request):
        posts = super().get_queryset(request)
        return posts if request.user.is_superuser else posts.exclude(language="fr")

    def has_view_or_change_permission(self, request, obj=None):
        if obj and obj.language == "de" and not request.user.is_superuser:
            return False
        return super().has_view_or_change_permission(request, obj)

    def get_search_results(self, request, queryset, search_term):
        # Widens the queryset, as the example in Django's documentation does.
        found, repeats = super().get_search_results(request, queryset, search_term)
        return found | Post.objects.filter(body=search_term), repeats


class PanelAdmin(ScorePanelMixin, admin.ModelAdmin):
    pass


class ReaderAdmin(ScorePanelMixin, UserAdmin):
    def get_queryset(self, request):
        users = super().get_queryset(request)
        return users if request.user.is_superuser else users.exclude(last_name="Private")


site = admin.AdminSite(name="desk")
site.register(Score, ScoreAdmin)
site.register(Run, RunAdmin)
site.register(Post, PostAdmin)
site.register([Page, Product], PanelAdmin)
site.register(User, ReaderAdmin)

bare = admin.AdminSite(name="bare")
bare.register(Post, PostAdmin)

urlpatterns = [path("desk/", site.urls), path("bare/", bare.urls), path("admin/", admin.site.urls)]

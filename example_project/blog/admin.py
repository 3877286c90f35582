from django.contrib import admin
from django.db.models import QuerySet
from django.http import HttpRequest

from blog.models import Post
from django_jaccard_rec.admin import ScorePanelMixin


@admin.register(Post)
class PostAdmin(ScorePanelMixin, admin.ModelAdmin):  # type: ignore[type-arg]
    fields = ["title", "body", "tags", "published_at"]
    list_display = ["__str__", "tag_names", "published_at"]
    search_fields = ["title"]

    def get_queryset(self, request: HttpRequest) -> QuerySet[Post]:
        return super().get_queryset(request).prefetch_related("tags")

    @admin.display(description="tags")
    def tag_names(self, post: Post) -> str:
        return ", ".join(post.tags.names())

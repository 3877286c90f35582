from typing import Any

from django.contrib.auth.mixins import LoginRequiredMixin
from django.core.paginator import Paginator
from django.db.models import prefetch_related_objects
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.generic import DetailView, ListView

from blog.models import Post, PostQuerySet
from django_jaccard_rec.models import Tag
from django_jaccard_rec.shortcuts import dismissals_of, favourites_of


class PostList(ListView):  # type: ignore[type-arg]
    paginate_by = 12

    def get_queryset(self) -> PostQuerySet:
        return Post.objects.published().prefetch_related("tags")


class TaggedPostList(PostList):
    # A tag that only drafts have answers as an unknown one does.
    allow_empty = False

    def get_queryset(self) -> PostQuerySet:
        self.tag = get_object_or_404(Tag, slug=self.kwargs["slug"])
        return super().get_queryset().filter(tags__name=self.tag.name)

    def get_context_data(self, **kwargs: Any) -> dict[str, Any]:
        return super().get_context_data(tag=self.tag, **kwargs)

    def render_to_response(self, context: dict[str, Any], **kwargs: Any) -> HttpResponse:
        # A tag keeps its old slugs after a rename or merge, until a new tag takes them.
        if self.tag.slug != self.kwargs["slug"]:
            return redirect("blog:tag", self.tag.slug)
        return super().render_to_response(context, **kwargs)


class PostDetail(DetailView):  # type: ignore[type-arg]
    def get_queryset(self) -> PostQuerySet:
        return Post.objects.published()


class OwnList(LoginRequiredMixin, ListView):  # type: ignore[type-arg]
    paginate_by = 12

    def paginate_queryset(self, queryset: Any, page_size: int) -> tuple[Any, Any, Any, bool]:
        # Taking the only post off the last page leads back here, so that must not be a 404.
        page = Paginator(queryset, page_size).get_page(self.request.GET.get("page"))
        prefetch_related_objects(list(page), "tags")
        return page.paginator, page, page.object_list, page.has_other_pages()


class FavouriteList(OwnList):
    template_name = "blog/favourites.html"

    def get_queryset(self) -> Any:
        return favourites_of(self.request.user, Post)


class DismissalList(OwnList):
    template_name = "blog/dismissals.html"

    def get_queryset(self) -> Any:
        return dismissals_of(self.request.user, Post)


def tag_cloud(request: HttpRequest) -> HttpResponse:
    return render(request, "blog/tag_cloud.html")


def for_you(request: HttpRequest) -> HttpResponse:
    context = {
        "with_tags": Post.objects.prefetch_related("tags"),
        "favourites": favourites_of(request.user, Post, count=1),
    }
    return render(request, "blog/for_you.html", context)

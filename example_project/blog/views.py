from typing import Any

from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, render
from django.views.generic import DetailView, ListView

from blog.models import Post, PostQuerySet
from django_jaccard_rec.models import Tag
from django_jaccard_rec.shortcuts import favourites_of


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


class PostDetail(DetailView):  # type: ignore[type-arg]
    def get_queryset(self) -> PostQuerySet:
        return Post.objects.published()


def tag_cloud(request: HttpRequest) -> HttpResponse:
    return render(request, "blog/tag_cloud.html")


def for_you(request: HttpRequest) -> HttpResponse:
    context = {
        "with_tags": Post.objects.prefetch_related("tags"),
        "favourites": favourites_of(request.user, Post, count=10),
    }
    return render(request, "blog/for_you.html", context)

from typing import Self

from django.db import models
from django.urls import reverse
from django.utils import timezone

from django_jaccard_rec.models import RecommendableMixin


class PostQuerySet(models.QuerySet["Post"]):
    def published(self) -> Self:
        return self.filter(published_at__lte=timezone.now())


class Post(RecommendableMixin, models.Model):
    title = models.CharField(max_length=500, blank=True)
    body = models.TextField(blank=True)
    published_at = models.DateTimeField(
        null=True,
        blank=True,
        help_text="Leave empty for a draft. A future time schedules the post.",
    )

    objects = PostQuerySet.as_manager()

    class Meta:
        ordering = ["-published_at", "-id"]
        indexes = [models.Index(fields=["published_at", "id"], name="blog_post_newest")]

    def __str__(self) -> str:
        return self.title or f"Untitled post {self.pk}"

    def get_absolute_url(self) -> str:
        return reverse("blog:post", args=[self.pk])

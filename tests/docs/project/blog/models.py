from uuid import uuid4

from django.conf import settings
from django.db import models
from django.utils import timezone

from django_jaccard_rec.models import RecommendableMixin


class Named(models.Model):
    name = models.CharField(max_length=200)

    class Meta:
        abstract = True

    def __str__(self):
        return self.name


class Category(Named):
    pass


class Product(RecommendableMixin, Named):
    pass


class Post(RecommendableMixin):
    title = models.CharField(max_length=200)
    body = models.TextField(blank=True)
    language = models.CharField(max_length=10, default="en")
    published = models.BooleanField(default=True)
    published_at = models.DateTimeField(default=timezone.now)
    translation_key = models.UUIDField(default=uuid4)
    members_only = models.BooleanField(default=False)
    category = models.ForeignKey(Category, models.SET_NULL, null=True, blank=True)
    authors = models.ManyToManyField(settings.AUTH_USER_MODEL, blank=True)

    def __str__(self):
        return self.title


class Like(models.Model):
    post = models.ForeignKey(Post, models.CASCADE, related_name="likes")
    user = models.ForeignKey(settings.AUTH_USER_MODEL, models.CASCADE)

    def __str__(self):
        return f"Like {self.pk}"

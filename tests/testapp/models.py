import uuid

from django.conf import settings
from django.db import models

from django_jaccard_rec.models import RecommendableMixin


class Titled(models.Model):
    title = models.CharField(max_length=300, blank=True)
    published = models.BooleanField(default=True)

    class Meta:
        abstract = True

    def __str__(self):
        return self.title

    def get_absolute_url(self):
        return f"/{self._meta.model_name}/{self.pk}/"


class Category(Titled):
    pass


class Post(RecommendableMixin, Titled):
    body = models.TextField(blank=True)
    language = models.CharField(max_length=10, default="en")
    members_only = models.BooleanField(default=False)
    category = models.ForeignKey(Category, models.SET_NULL, null=True, blank=True)
    authors = models.ManyToManyField(settings.AUTH_USER_MODEL, blank=True)


class Review(Post):
    stars = models.IntegerField(default=3)


class FeaturedPost(Post):
    class Meta:
        proxy = True


class Like(models.Model):
    post = models.ForeignKey(Post, models.CASCADE, related_name="likes")
    user = models.ForeignKey(settings.AUTH_USER_MODEL, models.CASCADE)

    def __str__(self):
        return f"Like {self.pk}"


class Order(models.Model):
    user = models.ForeignKey(settings.AUTH_USER_MODEL, models.DO_NOTHING, null=True)
    status = models.CharField(max_length=20, blank=True)
    placed_at = models.DateTimeField(null=True)

    def __str__(self):
        return f"Order {self.pk}"


class Line(models.Model):
    order = models.ForeignKey(Order, models.CASCADE, related_name="lines")
    post = models.ForeignKey(Post, models.DO_NOTHING, related_name="lines")

    def __str__(self):
        return f"Line {self.pk}"


class Citation(models.Model):
    source = models.ForeignKey(Post, models.DO_NOTHING, related_name="citations")
    target = models.ForeignKey(Post, models.DO_NOTHING, related_name="+")

    def __str__(self):
        return f"Citation {self.pk}"


class Product(RecommendableMixin, Titled):
    id = models.UUIDField(primary_key=True, default=uuid.uuid4)


class Page(RecommendableMixin, Titled):
    slug = models.CharField(primary_key=True, max_length=100)


class Book(Titled):
    """Stands for a model that the site does not own: no mixin."""

    id = models.BigAutoField(primary_key=True)

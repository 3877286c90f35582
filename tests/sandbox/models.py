from django.db import models

from django_jaccard_rec.models import RecommendableMixin


class Content(RecommendableMixin, models.Model):
    title = models.TextField(blank=True)
    body = models.TextField(blank=True)
    section = models.IntegerField(default=0)
    published = models.BooleanField(default=True)
    published_at = models.DateTimeField(null=True)

    class Meta:
        abstract = True
        app_label = "sandbox"

    def __str__(self):
        return self.title

    def get_absolute_url(self):
        return f"/items/{self.pk}/"


class Item(Content):
    pass


class UuidItem(Content):
    id = models.UUIDField(primary_key=True)

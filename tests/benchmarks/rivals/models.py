from django.db import models
from taggit.managers import TaggableManager


class Pair(models.Model):
    """A row per pair, with only the index that reading needs and no foreign keys to check."""

    source = models.IntegerField(db_index=True)
    target = models.IntegerField()
    score = models.FloatField()

    def __str__(self):
        return f"{self.source} to {self.target}"


class TaggitItem(models.Model):
    title = models.TextField()
    tags = TaggableManager()

    def __str__(self):
        return self.title

from django.db import models

from django_jaccard_rec.models import RecommendableMixin


class Small(RecommendableMixin):
    pass


class Big(RecommendableMixin):
    id = models.BigAutoField(primary_key=True)


class Unique(RecommendableMixin):
    id = models.UUIDField(primary_key=True)


class Named(RecommendableMixin):
    id = models.CharField(primary_key=True, max_length=50)

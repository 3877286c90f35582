from django.db import models


class RecommendableMixin(models.Model):
    class Meta:
        abstract = True

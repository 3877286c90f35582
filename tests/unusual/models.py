import uuid

from django.contrib.auth.base_user import AbstractBaseUser
from django.db import models

from django_jaccard_rec.models import RecommendableMixin


class Named(AbstractBaseUser):
    username = models.CharField(max_length=50, unique=True)

    USERNAME_FIELD = "username"

    class Meta:
        abstract = True


class UuidUser(Named):
    id = models.UUIDField(primary_key=True, default=uuid.uuid4)


class TextUser(Named):
    username = models.CharField(max_length=50, primary_key=True)


class Album(models.Model):
    def __str__(self):
        return f"Album {self.pk}"


class Song(RecommendableMixin):
    album = models.ForeignKey(Album, getattr(models, "DB_CASCADE", models.CASCADE))

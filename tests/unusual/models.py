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
    album = models.ForeignKey(Album, models.DB_CASCADE)


class CollatedField(models.CharField):
    def db_parameters(self, connection):
        parameters = super().db_parameters(connection)
        return parameters if connection.vendor == "mysql" else {**parameters, "collation": None}


class BinaryKeyed(RecommendableMixin):
    id = CollatedField(primary_key=True, max_length=50, db_collation="utf8mb4_bin")


class LatinKeyed(RecommendableMixin):
    id = CollatedField(primary_key=True, max_length=50, db_collation="latin1_swedish_ci")


class HexUUIDField(models.UUIDField):
    """As on MariaDB before Django 5.0, whose release notes advise such a field."""

    def db_type(self, connection):
        return "char(32)" if connection.vendor == "mysql" else super().db_type(connection)

    def get_db_prep_value(self, value, connection, prepared=False):
        value = super().get_db_prep_value(value, connection, prepared)
        return getattr(value, "hex", value) if connection.vendor == "mysql" else value


class HexKeyed(RecommendableMixin):
    id = HexUUIDField(primary_key=True)

"""Models that had tags and likes before this app was installed. None has the mixin."""

import uuid

from django.conf import settings
from django.contrib.contenttypes.fields import GenericForeignKey, GenericRelation
from django.contrib.contenttypes.models import ContentType
from django.db import models
from taggit.managers import TaggableManager
from taggit.models import GenericUUIDTaggedItemBase, TaggedItemBase


class Titled(models.Model):
    title = models.CharField(max_length=100, blank=True)

    class Meta:
        abstract = True

    def __str__(self):
        return self.title


class Recipe(Titled):
    tags = TaggableManager()


class Photo(Titled):
    """Shares taggit's table with `Recipe`, and has no recommender."""

    tags = TaggableManager()


class TaggedByUuid(GenericUUIDTaggedItemBase, TaggedItemBase):
    pass


class Tool(Titled):
    id = models.UUIDField(primary_key=True, default=uuid.uuid4)
    tags = TaggableManager(through=TaggedByUuid)


class TaggedSpice(TaggedItemBase):
    content_object = models.ForeignKey("Spice", models.CASCADE)


class Spice(Titled):
    tags = TaggableManager(through=TaggedSpice)


class ByUser(Titled):
    user = models.ForeignKey(settings.AUTH_USER_MODEL, models.CASCADE, related_name="+")

    class Meta:
        abstract = True


class Film(Titled):
    pass


class Like(ByUser):
    film = models.ForeignKey(Film, models.CASCADE, related_name="likes")


class Song(Titled):
    liked_by = models.ManyToManyField(settings.AUTH_USER_MODEL, related_name="songs")


class Game(Titled):
    players = models.ManyToManyField(settings.AUTH_USER_MODEL, through="Play")


class Play(ByUser):
    game = models.ForeignKey(Game, models.CASCADE)


class Star(ByUser):
    content_type = models.ForeignKey(ContentType, models.CASCADE)
    object_id = models.IntegerField()
    item = GenericForeignKey()


class Poem(Titled):
    stars = GenericRelation(Star)


class Profile(Titled):
    user = models.OneToOneField(settings.AUTH_USER_MODEL, models.CASCADE)


class Essay(Titled):
    author = models.ForeignKey(Profile, models.CASCADE)

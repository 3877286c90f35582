"""What people attach to items: tags, favourites and dismissals."""

from typing import Any, Self

from django.conf import settings
from django.contrib.contenttypes.models import ContentType
from django.db import models
from django.utils import timezone
from django.utils.translation import gettext_lazy as _

from django_jaccard_rec.db.joins import joinable
from django_jaccard_rec.db.keys import Key, key_kind, key_of, link_type_id
from django_jaccard_rec.db.routing import is_at_home
from django_jaccard_rec.limits import MAX_KEY_LENGTH
from django_jaccard_rec.models.fields import ExactCharField
from django_jaccard_rec.models.tags import Tag


class LinkType(models.Expression):
    """`link_type_id`, found when the query runs: never at import or in an event loop."""

    def __init__(self, model: type[models.Model]) -> None:
        super().__init__(output_field=models.IntegerField())
        self.model = model

    def as_sql(self, compiler: Any, connection: Any) -> tuple[str, Any]:
        return "%s", (link_type_id(self.model),)

    def get_group_by_cols(self) -> list[Any]:
        return []


class LinkQuerySet(models.QuerySet[Any]):
    def of_model(self, model: type[models.Model]) -> Self:
        """Links to objects of `model`, with their typed key aliased as `item_key`."""
        links = self.alias(item_key=models.F(key_kind(model).column))
        # Links from before the key changed its type have it in another column.
        # Given IS NOT NULL, SQLite would read that whole range in place of looking keys up.
        return links.filter(~models.Q(item_key=None), content_type=LinkType(model))

    def of_object(self, obj: models.Model) -> Self:
        links = self.of_model(obj._meta.model).filter(item_key=key_of(obj))
        return links if is_at_home(obj) else links.none()


class ItemKey(models.Model):
    """One column per kind of key, so that a join to any model can use an index."""

    object_int = models.BigIntegerField(null=True, editable=False)
    object_uuid = joinable(models.UUIDField(null=True, editable=False))
    object_text = joinable(ExactCharField(max_length=MAX_KEY_LENGTH, null=True, editable=False))

    class Meta:
        abstract = True

    @property
    def key(self) -> Key:
        keys = (self.object_int, self.object_uuid, self.object_text)
        return next(key for key in keys if key is not None)


class Link(ItemKey):
    content_type = models.ForeignKey(ContentType, models.CASCADE, related_name="+", db_index=False)

    objects = LinkQuerySet.as_manager()

    class Meta:
        abstract = True


def _one_per_item(table: str, other: str) -> list[models.BaseConstraint]:
    return [
        models.UniqueConstraint(
            fields=["content_type", f"object_{kind}", other], name=f"jaccard_rec_{table}_{kind}"
        )
        for kind in ("int", "uuid", "text")
    ]


class TaggedItem(Link):
    tag = models.ForeignKey(Tag, models.CASCADE, related_name="links", db_index=False)

    class Meta:
        default_permissions = ()
        constraints = _one_per_item("tagged", "tag")
        indexes = [models.Index(fields=["tag", "content_type"], name="jaccard_rec_tagged_tag")]

    def __str__(self) -> str:
        return f"Tag {self.tag_id} on {self.key}"


class UserLink(Link):
    user = models.ForeignKey(
        settings.AUTH_USER_MODEL, models.CASCADE, related_name="+", db_index=False
    )
    created = models.DateTimeField(_("created"), default=timezone.now)

    class Meta:
        abstract = True

    def __str__(self) -> str:
        return f"{self._meta.verbose_name} {self.pk}"


class Favourite(UserLink):
    class Meta:
        verbose_name = _("favourite")
        verbose_name_plural = _("favourites")
        constraints = _one_per_item("favourite", "user")
        indexes = [
            models.Index(fields=["user", "content_type"], name="jaccard_rec_favourite_user"),
            models.Index(fields=["created", "id"], name="jaccard_rec_favourite_date"),
        ]


class Dismissal(UserLink):
    class Meta:
        default_permissions = ()
        constraints = _one_per_item("dismissal", "user")
        indexes = [models.Index(fields=["user", "content_type"], name="jaccard_rec_dismissal_user")]

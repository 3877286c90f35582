"""Give pins and blocks one column for each kind of key, as the other links have."""

from typing import Any

from django.apps import apps as installed
from django.core.exceptions import ImproperlyConfigured
from django.db import migrations, models, router

from django_jaccard_rec.db.keys import KINDS, TEXT, key_kind
from django_jaccard_rec.models.fields import ExactCharField

_ROLES = {"item": "column", "source": "source_column"}


def _columns() -> dict[str, Any]:
    return {
        "int": models.BigIntegerField(editable=False, null=True),
        "uuid": models.UUIDField(editable=False, null=True),
        "text": ExactCharField(editable=False, max_length=255, null=True),
    }


def _typed(content_type: Any, text: str) -> tuple[Any, Any]:
    try:
        model: Any = installed.get_model(content_type.app_label, content_type.model)
        kind = key_kind(model)
        return kind, kind.parse(text)
    except LookupError, ImproperlyConfigured, ValueError:
        return TEXT, text  # Its model is gone, or has another key by now. `move_links` mends that.


def _overrides(apps: Any, schema_editor: Any) -> list[Any]:
    model, using = apps.get_model("jaccard_rec", "Override"), schema_editor.connection.alias
    if not router.allow_migrate_model(using, model):
        return []
    return list(model.objects.using(using).select_related("item_type", "source_type"))


def to_typed(apps: Any, schema_editor: Any) -> None:
    for row in _overrides(apps, schema_editor):
        for role, column in _ROLES.items():
            if content_type := getattr(row, f"{role}_type"):
                kind, key = _typed(content_type, getattr(row, f"{role}_key"))
                setattr(row, getattr(kind, column), key)
        row.save(using=row._state.db)


def to_text(apps: Any, schema_editor: Any) -> None:
    for row in _overrides(apps, schema_editor):
        for role, column in _ROLES.items():
            keys = (getattr(row, getattr(kind, column)) for kind in KINDS)
            setattr(row, f"{role}_key", "".join(str(key) for key in keys if key is not None))
        row.save(using=row._state.db)


class Migration(migrations.Migration):
    dependencies = [("jaccard_rec", "0007_refold_tags")]

    operations = [
        migrations.AddIndex("override", models.Index(fields=["user"], name="jaccard_rec_pin_user")),
        *(
            migrations.AddField("override", f"{role}_{kind}", field)
            for role in ("object", "source")
            for kind, field in _columns().items()
        ),
        *(
            migrations.AddIndex(
                "override",
                models.Index(
                    fields=["source_type", f"source_{kind}"], name=f"jaccard_rec_pin_{kind}"
                ),
            )
            for kind in ("int", "uuid", "text")
        ),
        migrations.RemoveConstraint("override", "jaccard_rec_override_item"),
        migrations.RemoveConstraint("override", "jaccard_rec_override_user"),
        migrations.RunPython(to_typed, to_text),
    ]

"""File lists under numbers that mean the same in every database, and give them evidence."""

from typing import Any

from django.apps import apps as installed
from django.core.exceptions import ImproperlyConfigured
from django.db import migrations, models, router

import django_jaccard_rec.models.fields
from django_jaccard_rec.models.list_format import list_id, target_id


def copy_lists(apps: Any, schema_editor: Any) -> None:
    connection = schema_editor.connection
    old, new = (apps.get_model("jaccard_rec", name) for name in ("StoredList", "NewList"))
    if not router.allow_migrate_model(connection.alias, old):
        return
    types = apps.get_model("contenttypes", "ContentType").objects.using(connection.alias)
    kept = "kind, owner, fingerprint, digest, entry_keys, entry_scores"
    statement = (
        f"INSERT INTO {new._meta.db_table} (recommender, listed, evidence, {kept})"
        f" SELECT %s, %s, %s, {kept} FROM {old._meta.db_table}"
        " WHERE model_id = %s AND target_id = %s"
    )
    pairs = old.objects.using(connection.alias).values_list("model_id", "target_id").distinct()
    for pair in list(pairs):
        try:
            names = [types.values_list("app_label", "model").get(pk=pk) for pk in pair]
            found: list[Any] = [installed.get_model(*name) for name in names]
            address = [list_id(found[0], ""), target_id(found[1])]
        except LookupError, ImproperlyConfigured, types.model.DoesNotExist:
            continue  # Nothing can read the lists of a model that is gone.
        with connection.cursor() as cursor:
            cursor.execute(statement, [*address, b"", *pair])


class Migration(migrations.Migration):
    dependencies = [("jaccard_rec", "0001_initial")]

    # Django cannot alter the columns of a composite key, so the table is replaced.
    operations = [
        migrations.CreateModel(
            name="NewList",
            fields=[
                (
                    "pk",
                    models.CompositePrimaryKey(
                        "recommender",
                        "kind",
                        "listed",
                        "owner",
                        blank=True,
                        editable=False,
                        primary_key=True,
                        serialize=False,
                    ),
                ),
                ("recommender", models.IntegerField()),
                (
                    "kind",
                    models.SmallIntegerField(
                        choices=[(1, "related items"), (2, "similar users"), (3, "recommendations")]
                    ),
                ),
                ("listed", models.IntegerField()),
                ("owner", django_jaccard_rec.models.fields.ExactCharField(max_length=255)),
                ("fingerprint", models.BigIntegerField()),
                ("digest", models.BigIntegerField()),
                ("entry_keys", models.BinaryField()),
                ("entry_scores", models.BinaryField()),
                ("evidence", models.BinaryField(default=b"")),
            ],
            options={
                "verbose_name": "stored list",
                "verbose_name_plural": "stored lists",
                "default_permissions": ("view",),
            },
        ),
        migrations.RunPython(copy_lists, migrations.RunPython.noop),
        migrations.DeleteModel("StoredList"),
        migrations.RenameModel("NewList", "StoredList"),
    ]

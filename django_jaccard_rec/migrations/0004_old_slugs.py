import django.db.models.deletion
from django.db import migrations, models

import django_jaccard_rec.models.fields


class Migration(migrations.Migration):
    dependencies = [
        ("jaccard_rec", "0003_named_lists_and_visits"),
    ]

    operations = [
        migrations.CreateModel(
            name="OldSlug",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                (
                    "slug",
                    django_jaccard_rec.models.fields.ExactCharField(max_length=255, unique=True),
                ),
                (
                    "tag",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="old_slugs",
                        to="jaccard_rec.tag",
                    ),
                ),
            ],
            options={
                "default_permissions": (),
            },
        ),
    ]

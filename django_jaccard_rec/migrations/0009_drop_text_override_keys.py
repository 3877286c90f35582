"""Apart from the copying: PostgreSQL cannot alter a table whose checks are still pending."""

from django.db import migrations, models

from django_jaccard_rec.models.fields import ExactCharField


class Migration(migrations.Migration):
    dependencies = [("jaccard_rec", "0008_typed_override_keys")]

    operations = [
        # Blank, so that migrating backwards can add it to existing rows.
        migrations.AlterField("override", "item_key", ExactCharField(blank=True, max_length=255)),
        migrations.RemoveField("override", "item_key"),
        migrations.RemoveField("override", "source_key"),
        migrations.RenameField("override", "item_type", "content_type"),
        migrations.AddIndex(
            "favourite", models.Index(fields=["created", "id"], name="jaccard_rec_favourite_date")
        ),
        migrations.AlterModelOptions(
            "change",
            {
                "base_manager_name": "dumped",
                "default_manager_name": "dumped",
                "default_permissions": (),
            },
        ),
        migrations.AlterModelManagers("change", [("dumped", models.Manager())]),
    ]

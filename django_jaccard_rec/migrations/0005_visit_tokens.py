import secrets

from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("contenttypes", "0002_remove_content_type_name"),
        ("jaccard_rec", "0004_old_slugs"),
    ]

    operations = [
        migrations.CreateModel(
            name="VisitSalt",
            fields=[
                ("day", models.DateField(primary_key=True, serialize=False)),
                ("value", models.CharField(default=secrets.token_hex, max_length=64)),
            ],
            options={
                "default_permissions": (),
            },
        ),
        migrations.AddField(
            model_name="visit",
            name="token",
            field=models.BigIntegerField(null=True, unique=True),
        ),
        migrations.AddIndex(
            model_name="visit",
            index=models.Index(
                fields=["content_type", "object_int", "visit"], name="jaccard_rec_visit_int"
            ),
        ),
        migrations.AddIndex(
            model_name="visit",
            index=models.Index(
                fields=["content_type", "object_uuid", "visit"], name="jaccard_rec_visit_uuid"
            ),
        ),
        migrations.AddIndex(
            model_name="visit",
            index=models.Index(
                fields=["content_type", "object_text", "visit"], name="jaccard_rec_visit_text"
            ),
        ),
    ]

from django.db import migrations, models


class Migration(migrations.Migration):
    initial = True

    dependencies = []

    operations = [
        migrations.CreateModel(
            name="Post",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("title", models.CharField(blank=True, max_length=500)),
                ("body", models.TextField(blank=True)),
                (
                    "published_at",
                    models.DateTimeField(
                        blank=True,
                        help_text="Leave empty for a draft. A future time schedules the post.",
                        null=True,
                    ),
                ),
            ],
            options={
                "ordering": ["-published_at", "-id"],
                "indexes": [models.Index(fields=["published_at", "id"], name="blog_post_newest")],
            },
        ),
    ]

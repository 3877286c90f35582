from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("contenttypes", "0002_remove_content_type_name"),
        ("jaccard_rec", "0005_visit_tokens"),
    ]

    operations = [
        migrations.RemoveIndex(
            model_name="popularitem",
            name="jaccard_rec_popular_fans",
        ),
        migrations.AddField(
            model_name="popularitem",
            name="backed_at",
            field=models.DateTimeField(null=True),
        ),
        migrations.AddField(
            model_name="popularitem",
            name="days",
            field=models.SmallIntegerField(default=0),
        ),
        migrations.AddIndex(
            model_name="popularitem",
            index=models.Index(
                fields=["model", "name", "days", "-score"], name="jaccard_rec_popular_score"
            ),
        ),
    ]

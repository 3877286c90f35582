"""More spellings now count as the same name. Tags that become equal merge into the oldest."""

from contextlib import suppress
from itertools import count
from typing import Any

from django.db import IntegrityError, migrations, router, transaction

from django_jaccard_rec.text.folding import fold
from django_jaccard_rec.text.slugs import slug_for


def refold_tags(apps: Any, schema_editor: Any) -> None:
    using = schema_editor.connection.alias
    tags = apps.get_model("jaccard_rec", "Tag").objects.using(using)
    old_slugs = apps.get_model("jaccard_rec", "OldSlug").objects.using(using)
    kept: dict[str, int] = {}
    outdated = {}
    for key, name, before, slug in list(
        tags.order_by("pk").values_list("pk", "name", "folded", "slug")
    ):
        folded = fold(name)
        if not 0 < len(folded) <= tags.model._meta.get_field("folded").max_length:
            folded = before
        if kept.setdefault(folded, key) != key:
            move_links(tags.model, key, kept[folded], using)
            tags.filter(pk=key).delete()
            if slug:
                old_slugs.update_or_create(slug=slug, defaults={"tag_id": kept[folded]})
        elif folded != before:
            outdated[key] = folded
            # Out of the way first, since one tag's new form may be another's old one.
            tags.filter(pk=key).update(folded=f"\t{key}")
    for key, folded in outdated.items():
        tags.filter(pk=key).update(folded=folded)
    for tag in tags.filter(slug=""):  # Fixtures and bulk_create() could leave one.
        slugs = (slug_for(tag.folded, attempt) for attempt in count())
        tags.filter(pk=tag.pk).update(slug=next(s for s in slugs if not tags.filter(slug=s)))


def move_links(tag_model: Any, source: int, target: int, using: str) -> None:
    """Point everything at `target` that points at `source`, in the site's own tables too."""
    tags = tag_model.objects.using(using).in_bulk([source, target])
    for relation in tag_model._meta.get_fields(include_hidden=True):
        model = relation.related_model
        if not (relation.one_to_many or relation.one_to_one):
            continue
        if not router.allow_migrate_model(using, model):
            continue
        rows = model._base_manager.using(using).filter(**{relation.field.name: tags[source]})
        moved = {relation.field.name: tags[target]}
        with suppress(IntegrityError), transaction.atomic(using):
            rows.update(**moved)
        for key in list(rows.values_list("pk", flat=True)):
            try:
                with transaction.atomic(using):
                    rows.filter(pk=key).update(**moved)
            except IntegrityError as error:
                # The item had both tags. Only a row that holds nothing but the link may go.
                if not (model._meta.auto_created or model._meta.app_label == "jaccard_rec"):
                    error.add_note(
                        f"The tags {tags[source].name!r} and {tags[target].name!r} are now one, "
                        f"and {model._meta.label} has a row for each. Delete one, then migrate."
                    )
                    raise
                rows.filter(pk=key).delete()


class Migration(migrations.Migration):
    dependencies = [("jaccard_rec", "0006_popular_windows")]

    operations = [
        migrations.RunPython(
            refold_tags, migrations.RunPython.noop, atomic=True, hints={"model_name": "tag"}
        )
    ]

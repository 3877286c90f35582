"""When two tags are the same, and the migration that merges those that have become so."""

from importlib import import_module
from types import SimpleNamespace

import pytest
from django.db import IntegrityError, connection, models
from django.db.migrations.loader import MigrationLoader
from django.db.migrations.state import ModelState

from django_jaccard_rec.db.keys import key_kind, link_type_id
from django_jaccard_rec.models import Tag, TaggedItem
from django_jaccard_rec.text.folding import fold

MIGRATION = "0007_refold_tags"


@pytest.mark.parametrize(
    "spellings",
    [
        ["İncir", "incir", "İNCİR", "INCIR"],
        ["Kuzey Işıkları", "kuzey ışıkları"],
        ["rock 'n' roll", "Rock ’n’  Roll", "rock ´n´ roll"],
        ["e-mail", "e‑mail", "e–mail"],
        ["کیک", "كيك", "کیـــک", "\u200fکِیک"],
        ["کتاب\u200cها", "کتابها"],
        ["۱۴۰۳", "١٤٠٣", "1403"],
        ["שלום", "שָׁלוֹם"],
        ["București", "Bucureşti"],
        ["Œuvre", "oeuvre"],
    ],
)
def test_case_and_keyboard_do_not_matter(spellings):
    assert len(set(map(fold, spellings))) == 1


def test_accents_signs_and_emoji_do():
    names = ["pão", "pao", "C", "C++", "C++20", ".NET", "net", "👩\u200d💻", "👩💻", "a-b", "a b"]
    assert len(set(map(fold, names))) == len(names)


@pytest.fixture
def state():
    return MigrationLoader(None).project_state(("jaccard_rec", MIGRATION))


def migrate(state):
    migration = import_module(f"django_jaccard_rec.migrations.{MIGRATION}")
    migration.refold_tags(state.apps, SimpleNamespace(connection=connection))


def old_tag(state, name, **columns):
    columns = {"folded": name.casefold(), "slug": name.casefold()} | columns
    return state.apps.get_model("jaccard_rec", "Tag").objects.create(name=name, **columns)


def test_tags_that_become_equal_merge_into_the_first(state, make):
    first, second, third = (old_tag(state, name) for name in ["İncir", "incir", "ıncir"])
    other = old_tag(state, "incír")
    Tag.objects.get(pk=second.pk).keep_old_slug("fig")
    items = make.create_batch(3)
    links = TaggedItem.objects
    for item, tags in zip(items, [[first, second], [second, third], [third, other]], strict=True):
        for tag in tags:
            links.create(tag_id=tag.pk, **link_columns(item))

    migrate(state)

    names = [sorted(links.of_object(item).values_list("tag__name", flat=True)) for item in items]
    assert names == [["İncir"], ["İncir"], ["incír", "İncir"]]
    assert Tag.objects.count() == 2
    assert Tag.objects.get(name="INCIR").slug == first.slug
    slugs = [second.slug, third.slug, "fig"]
    assert [tag.pk for tag in Tag.objects.by_slug(slugs).values()] == [first.pk] * 3


def test_turkish_words_that_differ_by_a_dot_stay_apart(state, db):
    names = ["kır", "kir", "Dış", "Diş", "sınır", "sinir", "ılık", "ilik"]
    for name in names:
        old_tag(state, name)
    migrate(state)
    assert [Tag.objects.get(name=name.lower()).name for name in names] == names


def link_columns(item):
    model = type(item)
    return {"content_type_id": link_type_id(model), key_kind(model).column: item.pk}


def test_tags_written_without_save_are_mended(state, db):
    old_tag(state, "Rye", folded="", slug="")
    old_tag(state, "rye")
    old_tag(state, "salt", folded="oven")
    old_tag(state, "oven", folded="salt")
    old_tag(state, "œ" * 200)

    migrate(state)

    assert list(Tag.objects.order_by("pk").values_list("name", "folded", "slug")) == [
        ("Rye", "rye", "rye"),
        ("salt", "salt", "salt"),
        ("oven", "oven", "oven"),
        ("œ" * 200,) * 3,
    ]


def test_a_sites_own_relations_to_tags_are_kept(state, transactional_db):
    fields = [
        ("id", models.AutoField(primary_key=True)),
        ("main", models.OneToOneField("jaccard_rec.Tag", models.CASCADE)),
        ("others", models.ManyToManyField("jaccard_rec.Tag", related_name="+")),
    ]
    state.add_model(ModelState("site", "Topic", fields))
    topics = state.apps.get_model("site", "Topic").objects
    with connection.schema_editor() as editor:
        editor.create_model(topics.model)
    try:
        first, second = old_tag(state, "İncir"), old_tag(state, "incir")
        spare, topic = topics.create(main=first), topics.create(main=second)
        topic.others.set([first, second])
        with pytest.raises(IntegrityError, match="Topic has a row for each"):
            migrate(state)

        spare.delete()
        migrate(state)

        assert topics.get().main == first
        assert list(topic.others.all()) == [first]
    finally:
        with connection.schema_editor() as editor:
            editor.delete_model(topics.model)

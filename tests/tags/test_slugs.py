"""Old slugs, and tags that are written without `save()`."""

import json

import pytest
from django.core.exceptions import ValidationError
from django.core.management import call_command
from django.db import IntegrityError, connection, transaction
from django.db.models.functions import Upper

from django_jaccard_rec.models import Tag, TaggedItem
from django_jaccard_rec.models.tags import OldSlug
from django_jaccard_rec.tags import bulk_tag, merge_tags, rename_tag
from tests.factories import PostFactory
from tests.models.test_relations import scans
from tests.testapp.models import Post

pytestmark = pytest.mark.django_db


def found(slug):
    return [tag.name for tag in Tag.objects.filter(slug=slug)]


def slugs():
    return dict(Tag.objects.values_list("name", "slug"))


def test_every_old_slug_finds_the_tag():
    post, other = PostFactory.create_batch(2)
    post.tags.add("pyton", "py")
    rename_tag("pyton", "pithon")
    merge_tags(["pithon"], into="py")
    tag = rename_tag("py", "Python")
    for slug in ["pyton", "pithon", "py", "python"]:
        assert Tag.objects.get(slug=slug).slug == "python"
        assert list(Post.objects.filter(tags__slug=slug)) == [post]
        assert list(Post.objects.exclude(tags__slug=slug)) == [other]
    assert list(Post.objects.filter(tags__slug__in=["py", "pyton", "no"])) == [post]
    assert Tag.objects.by_slug(["py", "python", "no"]) == {"py": tag, "python": tag}
    assert Tag.objects.filter(slug="py").update(name="Snake") == 1


@pytest.mark.parametrize("slug", ["unknown", "A", "", "\0", "\ud800", 7], ids=range(6))
def test_other_slugs_find_nothing(slug):
    PostFactory().tags.add("a")
    assert found(slug) == []
    assert Post.objects.exclude(tags__slug=slug).count() == 1


def test_a_slug_leads_to_the_tag_that_had_it_last():
    post = PostFactory()
    post.tags.add("a")
    rename_tag("a", "b")
    post.tags.add("A")
    assert found("a") == ["A"]
    rename_tag("A", "c")
    assert found("a") == ["c"]
    rename_tag("b", "a")
    assert (found("a"), found("b")) == (["a"], ["a"])
    Tag.objects.all().delete()
    assert not OldSlug.objects.exists()


def test_a_merge_frees_the_plain_slug():
    Tag.objects.create(name="sci fi")
    suffixed = Tag.objects.create(name="sci-fi").slug
    assert suffixed != "sci-fi"
    assert merge_tags(["sci fi"], into="sci-fi").slug == "sci-fi"
    assert (slugs(), found(suffixed)) == ({"sci-fi": "sci-fi"}, ["sci-fi"])


def test_a_merge_leaves_a_chosen_slug_and_another_tags():
    Tag.objects.bulk_create([Tag(name=name) for name in ["c", "c!", "x", "y"]])
    Tag.objects.create(name="z", slug="last")
    merge_tags(["x"], into="c!")
    merge_tags(["y"], into="z")
    assert (found("c"), slugs()["z"]) == (["c"], "last")


def test_a_tag_that_was_merged_away_stays_away():
    gone, kept = Tag.objects.bulk_create([Tag(name="a"), Tag(name="b")])
    gone = Tag.objects.get(name="a")
    merge_tags(["a"], into="b")
    with pytest.raises(Tag.DoesNotExist):
        rename_tag(gone, "c")
    with pytest.raises(Tag.DoesNotExist):
        merge_tags([kept], into=gone)
    assert slugs() == {"b": "b"}


@pytest.mark.django_db(transaction=True)
def test_old_slugs_are_found_through_indexes():
    Post.objects.bulk_create(Post() for _ in range(3000))
    bulk_tag((post, f"tag {post.pk}") for post in Post.objects.all())
    OldSlug.objects.bulk_create(OldSlug(slug=f"old-{t.slug}", tag=t) for t in Tag.objects.all())
    with connection.cursor() as cursor:
        for table in (Post, Tag, TaggedItem, OldSlug):
            word = "ANALYZE TABLE" if connection.vendor == "mysql" else "ANALYZE"
            cursor.execute(f"{word} {table._meta.db_table}")
    posts = Post.objects.filter(tags__slug=OldSlug.objects.last().slug)
    assert posts.count() == 1
    assert scans(posts) == []


@pytest.fixture
def load(tmp_path):
    def load(*rows):
        records = [{"model": "jaccard_rec.tag", "pk": pk, "fields": fields} for pk, fields in rows]
        (tmp_path / "tags.json").write_text(json.dumps(records))
        call_command("loaddata", tmp_path / "tags.json", verbosity=0)

    return load


@pytest.mark.parametrize("keys", [(1, 2, 3), (None, None, None)])
def test_a_fixture_needs_only_names(load, keys):
    rows = [{"name": "Rye", "slug": "dark"}, {"name": " É ", "folded": "stale"}, {"name": "é!"}]
    for _ in range(2):
        load(*zip(keys, rows, strict=True))
    post = PostFactory()
    post.tags.add("RYE", "é")
    assert list(post.tags.values_list("name", "slug")) == [("Rye", "dark"), ("É", "é")]
    assert Tag.objects.count() == 3


def test_a_fixture_cannot_hold_a_tag_twice(load):
    with pytest.raises(ValidationError, match="“Rye” already exists"):
        load((1, {"name": "Rye"}), (2, {"name": "rye"}))
    assert not Tag.objects.exists()


def test_bulk_create_makes_no_duplicates():
    Tag.objects.bulk_create([Tag(name="C"), Tag(name="c!"), Tag(name="Rye", slug="dark")])
    Tag.objects.bulk_create([Tag(name="RYE"), Tag(name="c?")], ignore_conflicts=True)
    with pytest.raises(IntegrityError), transaction.atomic():
        Tag.objects.bulk_create([Tag(name="rye")])
    with pytest.raises(ValidationError, match="needs a name"):
        Tag.objects.bulk_create([Tag(name=" ")])
    assert sorted(slugs()) == ["C", "Rye", "c!", "c?"]
    assert (Tag.objects.get(name="rye").slug, found("c")) == ("dark", ["C"])


def test_updates_rename_too():
    tag = Tag.objects.create(name="a")
    tag.name = "b"
    Tag.objects.bulk_update([tag], ["name"])
    Tag.objects.filter(name="b").update(name=Upper("name"))
    Tag.objects.filter(name="b").update(slug="bee")
    assert slugs() == {"B": "bee"}
    assert found("a") == found("b") == ["B"]

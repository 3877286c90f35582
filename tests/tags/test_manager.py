from urllib.parse import unquote

import pytest
from asgiref.sync import async_to_sync
from django.contrib.contenttypes.models import ContentType
from django.core.exceptions import ValidationError
from django.db import transaction
from django.template import Context, Template
from django.urls import path, resolve, reverse

from django_jaccard_rec.models import Change, Tag, TaggedItem
from django_jaccard_rec.registry import NotRegistered
from django_jaccard_rec.tags import bulk_tag, merge_tags, most_common, rename_tag, tags_of
from django_jaccard_rec.writing import links
from tests.factories import EVERY_KIND_OF_KEY, PageFactory, PostFactory, UserFactory
from tests.queries import statements
from tests.testapp.models import Category, Page, Post, Review

pytestmark = pytest.mark.django_db
urlpatterns = [path("tags/<str:slug>/", print, name="tag")]


def counts(tags):
    return [(tag.name, tag.count) for tag in tags]


def changes_left_by(action):
    Change.objects.all().delete()
    action()
    return sorted(Change.objects.values_list("model__model", "key"))


def test_add_remove_set_and_clear(make):
    tags, others = tags_of(make()), tags_of(make())
    others.add("b")
    tags.add("b", "a", "B", " ")
    tags.add("a")
    assert tags.names() == ["a", "b"]
    tags.remove("A", "unknown")
    assert tags.names() == ["b"]
    tags.set(name for name in ["c", Tag.objects.get(name="a")])
    assert tags.names() == ["a", "c"]
    tags.clear()
    assert (tags.count(), others.names()) == (0, ["b"])


def test_async_twins():
    post = PostFactory()
    ContentType.objects.clear_cache()

    async def edit():
        assert await post.tags.aall() == []
        await post.tags.aadd("a", "b")
        await post.tags.aremove("a")
        assert await post.tags.anames() == ["b"]
        await post.tags.aset(["c"])
        assert counts(await Post.tags.amost_common()) == [("c", 1)]
        await post.tags.aclear()
        assert await post.tags.acount() == 0

    async_to_sync(edit)()


@pytest.mark.parametrize(
    "spellings",
    [
        ["Cafe", "cafe", " cafe ", "ＣＡＦＥ", "ca\u200bfe"],
        ["Café", "cafe\u0301"],
        ["Straße", "STRASSE"],
        ["Web design", "web \u00a0 design"],
        ["❤\ufe0f", "❤"],
    ],
)
def test_spellings_of_one_tag_show_as_the_first(spellings):
    for spelling in spellings:
        post = PostFactory()
        post.tags.add(spelling)
        assert post.tags.names() == spellings[:1]
    assert Post.objects.filter(tags__name=spellings[-1]).count() == len(spellings)


@pytest.mark.urls(__name__)
def test_different_tags_get_different_slugs_that_reverse():
    names = ["cafe", "café", "😀", "😺", "हिन्दी", "C", "C++", "C#", "a b", "a-b", "a/b", "..", "?"]
    post = PostFactory()
    post.tags.set(names)
    slugs = dict(post.tags.values_list("name", "slug"))
    assert sorted(slugs) == sorted(names)
    assert [slugs[name] for name in ("C", "C++", "हिन्दी")] == ["c", "c-plus-plus", "हिन्दी"]
    for name, slug in slugs.items():
        match = resolve(unquote(reverse("tag", args=[slug])))
        assert Tag.objects.get(**match.kwargs).name == name


@pytest.mark.parametrize("bad", ["x" * 201, "a\0"])
def test_a_bad_name_saves_nothing(bad):
    post = PostFactory()
    post.tags.add("kept", "😀" * 200)
    with pytest.raises(ValidationError):
        post.tags.set(["new", bad])
    assert sorted(post.tags.names()) == ["kept", "😀" * 200]
    assert Tag.objects.count() == 2


@pytest.mark.parametrize(
    ("misuse", "error", "message"),
    [
        (lambda post: post.tags.set("django"), TypeError, "takes a list"),
        (lambda post: post.tags.add(["a"]), TypeError, "string or a Tag"),
        (lambda post: post.tags.add(*map(str, range(1001))), ValidationError, "at most 1000"),
        (lambda post: post.tags.create(name="a"), TypeError, r"tags\.add"),
        (lambda post: setattr(post, "tags", ["a"]), TypeError, r"tags\.set"),
        (lambda post: Post().tags.add("a"), ValueError, "Save it first"),
        (lambda post: Page(slug="x" * 256).tags.add("a"), ValueError, "at most 255"),
        (lambda post: tags_of(Post), TypeError, "model instance"),
    ],
)
def test_misuse_is_explained(misuse, error, message):
    with pytest.raises(error, match=message):
        misuse(PostFactory())
    assert not Tag.objects.exists()


def test_a_template_can_show_tags_but_not_clear_them():
    post = PostFactory()
    post.tags.add("<b>")
    shown = Template("{{ post.tags.clear }}{{ post.tags }}").render(Context({"post": post}))
    assert shown == "&lt;b&gt;"


def test_queries_do_not_grow_with_the_number_of_tags(warm):
    def cost(size):
        tags = PostFactory().tags
        names = [f"tag {size} {n}" for n in range(2 * size)]
        actions = [lambda: tags.add(*names[:size]), lambda: tags.set(names[size:]), tags.clear]
        return [len(statements(action)) for action in actions]

    assert cost(1) == cost(1000)
    assert max(cost(10)) <= 13


def test_only_real_changes_are_recorded():
    post = PostFactory()
    assert changes_left_by(lambda: post.tags.set(["a", "b"])) == [("post", str(post.pk))]
    assert changes_left_by(lambda: post.tags.set(["B", "A"])) == []
    assert changes_left_by(lambda: post.tags.remove("a")) == [("post", str(post.pk))]
    assert ("post", "") in changes_left_by(lambda: merge_tags(["a"], into="b"))
    assert ("post", "") in changes_left_by(Tag.objects.all().delete)


def test_a_rollback_leaves_nothing():
    post = PostFactory()

    def abandon():
        with transaction.atomic():
            post.tags.add("a")
            transaction.set_rollback(True)

    assert changes_left_by(abandon) == []
    assert not Tag.objects.exists()


def test_bulk_tag_takes_any_mix_of_models_and_can_be_repeated():
    items = [make() for make in EVERY_KIND_OF_KEY]
    for _ in range(2):
        bulk_tag((item, name) for item in items for name in ["B", "b", "", "a-1", "a 1"])
    assert [sorted(tags_of(item).names()) for item in items] == [["B", "a 1", "a-1"]] * 4
    assert TaggedItem.objects.count() == 12


def test_bulk_tag_costs_a_few_queries_and_one_change(warm):
    Post.objects.bulk_create(Post(pk=n) for n in range(1, 3000))
    pairs = [(Post(pk=n), f"tag {n % 1500}") for n in range(1, 3000)]
    assert len(statements(lambda: bulk_tag(pairs))) <= 12
    assert list(Change.objects.values_list("key", flat=True)) == [""]


def test_an_import_that_fails_half_way_is_completed_by_another(monkeypatch):
    monkeypatch.setattr(links, "_PAIRS_PER_BATCH", 2)
    post = PostFactory()
    Change.objects.all().delete()
    with pytest.raises(ValidationError, match="too long"):
        bulk_tag((post, name) for name in ["a", "b", "c", "d" * 201, "e"])
    assert (post.tags.names(), Change.objects.count()) == (["a", "b"], 1)
    bulk_tag((post, name) for name in "abcde")
    assert post.tags.names() == list("abcde")


def test_most_common_counts_what_the_reader_may_see():
    PostFactory().tags.add("b", "a")
    PostFactory(language="de").tags.add("b")
    PostFactory(members_only=True).tags.add("a", "members")
    PostFactory(published=False).tags.add("a", "draft")
    Review.objects.create().tags.add("b")
    PageFactory().tags.add("a")
    assert counts(Post.tags.most_common()) == [("b", 3), ("a", 1)]
    assert counts(most_common(Post, user=UserFactory())) == [("b", 3), ("a", 2), ("members", 1)]
    assert counts(most_common("testapp.Post", count=1)) == [("b", 3)]
    assert counts(most_common(Post, queryset=Post.objects.filter(language="de"))) == [("b", 1)]
    assert counts(most_common(Post, queryset=Post.objects.filter(published=False))) == []
    assert counts(Review.tags.most_common()) == [("b", 1)]
    with pytest.raises(ValueError, match="200"):
        most_common(Post, count=201)


def test_most_common_for_every_kind_of_key(make):
    bulk_tag([(make(), "a"), (make(published=False), "a")])
    assert counts(most_common(make._meta.model)) == [("a", 1)]


def test_most_common_without_a_recommender_needs_a_queryset():
    tags_of(Category.objects.create()).add("a")
    with pytest.raises(NotRegistered):
        most_common(Category)
    assert counts(most_common(Category, queryset=Category.objects.all())) == [("a", 1)]


def test_rename():
    post = PostFactory()
    post.tags.add("pyton", "ruby")
    assert rename_tag("PYTON", " python ").slug == "python"
    assert rename_tag("python", "Python").slug == "python"
    assert Tag.objects.create(name="python!").slug.startswith("python-")
    with pytest.raises(ValidationError, match="merge"):
        rename_tag("python", "Ruby")
    with pytest.raises(Tag.DoesNotExist, match="'perl'"):
        rename_tag("perl", "raku")
    assert post.tags.names() == ["Python", "ruby"]


def test_merge(make):
    items = make.create_batch(3)
    for item, names in zip(items, [["js"], ["js", "es", "JavaScript"], ["css"]], strict=True):
        tags_of(item).set(names)
    merge_tags(["js", "es", "javascript"], into="javascript")
    assert [tags_of(item).names() for item in items] == [["JavaScript"], ["JavaScript"], ["css"]]
    assert Tag.objects.count() == 2

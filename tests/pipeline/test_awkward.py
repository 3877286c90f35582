"""Declarations, keys and settings that are unusual but sound."""

from datetime import UTC, datetime

import pytest
from django.contrib.auth import get_user_model
from django.core.management import CommandError
from django.db import connection
from django.db.models import Count, Q, TextChoices

from django_jaccard_rec.db.columns import keys_in
from django_jaccard_rec.features import Fans, Tags, Values, Words
from django_jaccard_rec.models import Change, ListKind
from django_jaccard_rec.pipeline.runs.runner import Recomputer
from django_jaccard_rec.recommenders import PlainRecommender, Recommender
from django_jaccard_rec.shortcuts import bulk_tag, favourite, related_items, score_unsaved, tags_of
from tests.factories import PageFactory, PostFactory, ProductFactory, UserFactory
from tests.pipeline.helpers import everything_stored, from_scratch, recompute, stored
from tests.queries import statements
from tests.testapp.models import Category, FeaturedPost, Page, Post, Product, Review

pytestmark = pytest.mark.django_db


def keys_listed(model, **options):
    return {owner: list(dict(entries)) for owner, entries in stored(model, **options).items()}


@pytest.mark.parametrize(
    "queryset",
    [
        lambda: Post.objects,
        lambda: Post.objects.filter(authors__is_active=True),
        lambda: Post.objects.filter(Q(authors__is_active=True) | Q(title="")).distinct(),
        lambda: Post.objects.annotate(n=Count("authors")).filter(n=2).order_by("-n"),
        lambda: Post.objects.select_related("category").prefetch_related("authors").order_by("?"),
        lambda: Post.objects.only("title").order_by("authors__username"),
    ],
)
@pytest.mark.parametrize("partition_by", [[], ["category"]])
def test_querysets_of_any_shape_list_each_item_once(declare, queryset, partition_by):
    declare(
        Post,
        features=[Words("title")],
        partition_by=partition_by,
        get_queryset=lambda self: queryset(),
    )
    posts, authors = PostFactory.create_batch(3, title="Tea"), UserFactory.create_batch(2)
    for post in posts:
        post.authors.set(authors)
    recompute("testapp.Post")
    assert related_items(posts[0]) == posts[1:]


def test_the_keys_of_a_distinct_queryset_are_read_without_its_texts():
    post, authors = PostFactory(), UserFactory.create_batch(2)
    post.authors.set(authors)
    posts = Post.objects.filter(authors__is_active=True).distinct()
    assert list(keys_in(posts)) == [post.pk]
    assert "body" not in statements(lambda: list(keys_in(posts)))[0]


@pytest.mark.parametrize("base", [Recommender, PlainRecommender])
@pytest.mark.parametrize("path", ["category", "category__title"])
def test_partitions_may_be_null_and_empty_out_under_a_warm_worker(declare, base, path):
    worker = Recomputer(
        declare(Post, base, features=[Words("title")], partition_by=[path]), warm=True
    )
    categories = [Category.objects.create(title=title) for title in "ab"]
    posts = [PostFactory(title="Tea", category=each) for each in [*categories, None] * 2]
    favourite(UserFactory(), posts[1])
    worker.run()
    assert related_items(posts[2]) == [posts[5]]
    tied = [0, 3, 5] if base is PlainRecommender else [3, 0, 5]
    categories[0].post_set.update(category=None)
    worker.run(full=False)
    assert related_items(posts[2]) == [posts[row] for row in tied]
    assert related_items(posts[1]) == [posts[4]]
    Post.objects.update(published=False)
    worker.run(full=False)
    assert everything_stored(Post) == [{}, {}, {}]
    posts[0].save()
    worker.run(full=False)
    assert stored(Post) == {posts[0].pk: []}


def test_either_side_of_lists_across_may_be_empty(declare):
    features = [Words("title"), Fans(), Fans(weight=2)]
    declare(Post, features=features, relates_to=[Product], partition_by=["language"])
    declare(Product, features=features, relates_to=[Post])
    recompute()
    post = PostFactory(title="Tea")
    recompute(changed=True)
    assert stored(Post, target=Product) == {post.pk: []}
    product = ProductFactory(title="Tea")
    favourite(UserFactory(), product)
    recompute(changed=True)
    assert keys_listed(Product, target=Post) == {product.pk: [post.pk]}
    post.delete()
    recompute(changed=True)
    assert stored(Post, target=Product) == {}
    assert stored(Product, target=Post) == {product.pk: []}


def test_a_parent_its_child_and_its_proxy_keep_lists_of_their_own(declare):
    for model in (Post, Review, FeaturedPost):
        declare(model)
    post, first, second = PostFactory(), Review.objects.create(), Review.objects.create()
    recompute()
    bulk_tag((each, "tea") for each in (post, first, second))
    recompute(changed=True)
    assert keys_listed(Review) == {first.pk: [second.pk], second.pk: [first.pk]}
    assert keys_listed(Post)[post.pk] == keys_listed(FeaturedPost)[post.pk] == [first.pk, second.pk]


def test_text_keys_may_hold_anything(declare):
    declare(Page, PlainRecommender, features=[Tags(), Words("title")])
    slugs = [
        "",
        " a",
        "a,b",
        '"',
        "\\",
        "%s",
        "{x}",
        "NULL",
        "007",
        "7",
        "1e3",
        "😀",
        "é" * 100,
        "a\nb",
    ]
    slugs += ["Ab"] if connection.vendor == "mysql" else ["Ab", "aB", "Ab "]
    pages = [PageFactory(slug=slug, title="Tea") for slug in slugs]
    recompute("testapp.Page")
    tags_of(pages[1]).add("green")
    recompute("testapp.Page", changed=True)
    assert keys_listed(Page)[" a"] == sorted(set(slugs) - {" a"})
    assert everything_stored(Page) == from_scratch(Page)


def test_negative_keys_are_told_apart(declare):
    declare(Post, PlainRecommender, features=[Words("title")], stored=1)
    for key, title in [(-2, "Milk"), (-1, "Tea"), (5, "Tea")]:
        PostFactory(id=key, title=title)
    recompute("testapp.Post")
    Post.objects.filter(pk=-2).update(title="Tea")
    recompute("testapp.Post")
    assert keys_listed(Post)[5] == [-2]


def test_a_key_given_as_a_float_does_not_stop_every_run():
    PostFactory(id=7)
    Post(id=7.0).save()
    recompute("testapp.Post")
    assert stored(Post) == {7: []}


@pytest.mark.parametrize("length", [1, 1000])
def test_the_shortest_and_longest_lists(declare, length):
    declare(Post, features=[Words("title"), Fans()], stored=length)
    posts, user = PostFactory.create_batch(4, title="Tea"), UserFactory()
    favourite(user, posts[0])
    recompute("testapp.Post", changed=True)
    hidden = PostFactory(title="Tea", published=False)
    favourite(user, hidden)
    hidden.delete()
    posts[1].delete()
    recompute("testapp.Post", changed=True)
    expected = [post.pk for post in posts[2:]][:length]
    assert keys_listed(Post)[posts[0].pk] == expected
    assert keys_listed(Post, kind=ListKind.RECOMMENDED) == {user.pk: expected}


def test_many_marks_without_time_zones_and_with_debug(settings):
    settings.USE_TZ, settings.DEBUG = False, True
    posts = Post.objects.bulk_create(Post(id=n + 1) for n in range(150))
    bulk_tag((post, "tea") for post in posts)
    assert Change.objects.count() == 150
    recompute("testapp.Post", changed=True)
    assert len(stored(Post)) == 150


def test_a_sliced_queryset_is_refused_with_the_fix(declare, capsys):
    declare(Post, get_queryset=lambda self: Post.objects.all()[:5])
    with pytest.raises(CommandError):
        recompute("testapp.Post")
    assert "Use filter() in place of the slice" in capsys.readouterr().err


@pytest.mark.skipif(connection.vendor != "sqlite", reason="The others enforce max_length.")
def test_an_item_whose_key_is_too_long_is_passed_over():
    slugs = [PageFactory(slug="é" * length, title="Tea").pk for length in (254, 255, 256)]
    recompute("testapp.Page")
    assert keys_listed(Page) == {slugs[0]: [slugs[1]], slugs[1]: [slugs[0]]}


def test_a_null_in_a_list_of_values_is_no_term():
    terms = Values("data").terms(None, [(1, 0, [None, "", "Red", 0])])
    assert terms == {1: [(0, "red"), (0, "0")]}


def test_unsaved_tags_follow_the_rules_of_saved_ones(declare):
    declare(Post, PlainRecommender, features=[Tags()])
    post = PostFactory()
    post.tags.add("tea")
    assert score_unsaved(Post(), tags=[" TEA ", "", *post.tags.all()])[0].rec_score == 1
    with pytest.raises(TypeError, match="takes a list"):
        score_unsaved(Post(), tags="tea")


def test_an_unsaved_object_finds_its_partition_by_a_choice_or_a_key_as_text(declare):
    declare(Post, features=[Words("title")], partition_by=["language", "category"])
    language = TextChoices("Language", {"GERMAN": "de"}).GERMAN
    post = PostFactory(title="Tee", language=language, category=Category.objects.create())
    unsaved = Post(title="Tee", language=language, category_id=str(post.category_id))
    assert score_unsaved(unsaved) == [post]


def test_transforms_apply_to_an_unsaved_object(declare, settings):
    settings.TIME_ZONE = "UTC"  # MariaDB may lack the tables for any other.
    model = get_user_model()
    features = [Values("date_joined__year")]
    declare(model, features=features, get_queryset=lambda self: model.objects.all())
    unsaved = model(date_joined=datetime(2020, 3, 1, tzinfo=UTC))
    assert score_unsaved(unsaved) == []
    users = [UserFactory(date_joined=datetime(year, 6, 1, tzinfo=UTC)) for year in (2019, 2020)]
    assert score_unsaved(unsaved) == users[1:]


@pytest.mark.skipif(connection.vendor != "postgresql", reason="Only it has DISTINCT ON.")
def test_the_newest_of_each_means_the_same_to_runs_and_readers(declare):
    newest = Post.objects.order_by("language", "-pk").distinct("language")
    declare(Post, features=[Words("title")], get_queryset=lambda self: newest.all())
    posts = [PostFactory(title="Tea", language=code) for code in ("de", "en", "de", "en")]
    recompute("testapp.Post")
    assert related_items(posts[2]) == [posts[3]]

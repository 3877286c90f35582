import pytest
from django.core.exceptions import ImproperlyConfigured
from django.db import connection
from django.db.models import Count, Window
from django.db.models.functions import RowNumber

from django_jaccard_rec.recommenders.visibility import visible
from django_jaccard_rec.registry import recommender_for
from django_jaccard_rec.shortcuts import (
    explain,
    favourites_of,
    most_common,
    pin,
    prefetch_related_items,
    recommended_for,
    recommended_from,
    related_items,
)
from tests.factories import PostFactory, UserFactory
from tests.reading.helpers import change, crowd, favourites, hide, recompute, tagged
from tests.testapp.models import Category, Post, Product, Review


def test_an_item_that_leaves_the_queryset_is_gone_from_everything_at_once(posts):
    fan, other = favourites(UserFactory(), posts[0]), crowd(*posts[:2])[0]
    recompute()
    newcomer = favourites(UserFactory(), posts[0])
    pin(posts[4], posts[1])

    def answers():
        return [
            posts[1] in related_items(posts[0]),
            posts[1] in related_items(posts[4]),
            posts[1] in recommended_for(fan, Post),
            posts[1] in recommended_for(newcomer, Post),
            posts[1] in recommended_for(None, Post),
            posts[1] in recommended_from(posts[2:4]),
            posts[1] in favourites_of(other, Post),
            posts[1] in explain(other, posts[2]).because,
            bool(explain(posts[0], posts[1])),
            bool(explain(fan, posts[1])),
        ]

    assert answers() == [True] * 10
    hide(posts[1])
    assert answers() == [False] * 10


def test_a_list_refills_from_its_tail(posts):
    hide(posts[1])
    posts[2].delete()
    assert related_items(posts[0], count=2) == posts[3:]


def test_visible_to_narrows_for_each_reader(posts):
    change(posts[1], members_only=True)
    assert related_items(posts[0], count=1) == [posts[2]]
    assert related_items(posts[0], count=1, user=UserFactory()) == [posts[1]]


def test_queryset_narrows_and_keeps_the_order_but_never_widens(posts):
    hide(posts[1])
    queryset = Post.objects.exclude(pk=posts[2].pk).order_by("-pk")
    assert related_items(posts[0], queryset=queryset) == posts[3:]
    assert related_items(posts[0], queryset=Post.objects) == posts[2:]
    assert related_items(posts[0], queryset=Post.objects.none()) == []


def test_queryset_decides_how_items_are_loaded(posts, django_assert_num_queries):
    change(posts[1], category=Category.objects.create(title="News"))
    posts[1].authors.add(UserFactory())
    queryset = Post.objects.select_related("category").annotate(writers=Count("authors"))
    with django_assert_num_queries(3):
        (item,) = related_items(posts[0], count=1, queryset=queryset.prefetch_related("tags"))
        assert (item.category.title, item.writers, len(item.tags.all())) == ("News", 1, 4)


def test_joins_repeat_no_item(posts, declare):
    for post in posts:
        post.authors.add(UserFactory(), UserFactory())
    joined = Post.objects.filter(authors__is_active=True)
    assert related_items(posts[0], count=3, queryset=joined) == posts[1:4]
    recommender = declare(Post, get_queryset=lambda self: joined)
    assert visible(recommender, None).count() == 5
    assert related_items(posts[0], count=3) == posts[1:4]


def newest_by_window(posts):
    place = Window(RowNumber(), partition_by="title", order_by="-pk")
    return posts.annotate(place=place).filter(place=1)


def newest_by_distinct(posts):
    if not connection.features.can_distinct_on_fields:
        pytest.skip("Needs DISTINCT ON.")
    return posts.order_by("title", "-pk").distinct("title")


@pytest.mark.parametrize("newest", [newest_by_window, newest_by_distinct])
@pytest.mark.parametrize("method", ["get_queryset", "visible_to"])
def test_a_superseded_revision_stays_hidden(posts, declare, newest, method):
    user = favourites(UserFactory(), posts[1])
    recompute()
    PostFactory(title=posts[1].title)
    current = newest(Post.objects.all())
    declare(Post, **{method: lambda self, *args: current.all()})
    assert related_items(posts[0]) == posts[2:]
    assert related_items(posts[0], queryset=Post.objects.all()) == posts[2:]
    assert recommended_for(None, Post) == favourites_of(user, Post) == []
    assert most_common(Post)[0].count == 4


@pytest.mark.parametrize("model", [Review, "testapp.Review"])
def test_a_child_model_narrows_related_items_and_tag_counts(
    model, render, django_assert_num_queries
):
    post, _, review = tagged("a b"), tagged("a b"), tagged("a", Review.objects.create)
    recompute()
    assert related_items(post, model=model) == [review]
    prefetch_related_items([post], model=model)
    with django_assert_num_queries(0):
        assert related_items(post, model=model) == [review]
    assert [(tag.name, tag.count) for tag in most_common(model)] == [("a", 1)]
    assert render('{% tag_list "testapp.Review" as tags %}{{ tags|join:"," }}') == "a"


def test_a_child_model_narrows_its_parents_lists():
    post, review = PostFactory(), Review.objects.create()
    user = crowd(post, review)[0]
    recompute()
    assert related_items(post, queryset=Review.objects.all()) == [review]
    assert recommended_for(None, Review) == [review]
    assert favourites_of(user, "testapp.Review") == [review]


@pytest.mark.parametrize(
    ("make", "message"),
    [
        (lambda: Post.objects.all()[:3], "sliced"),
        (lambda: Product.objects.all(), "not one of testapp.Product"),
        (lambda: Post.objects.values("pk"), r"values\(\)"),
        (lambda: Post.objects.union(Post.objects.all()), r"union\(\)"),
        (lambda: [], "not list"),
    ],
)
def test_an_unusable_queryset_is_refused(make, message, declare):
    with pytest.raises(TypeError, match=f"queryset= .*{message}"):
        visible(recommender_for(Post), None, make())
    with pytest.raises(ImproperlyConfigured, match=f"get_queryset.*{message}"):
        visible(declare(Post, get_queryset=lambda self: make()), None)


def test_a_visible_to_that_returns_nothing_is_refused(declare):
    with pytest.raises(ImproperlyConfigured, match=r"visible_to\(\) .* not NoneType"):
        visible(declare(Post, visible_to=lambda self, queryset, user: None), None)


def test_a_user_key_is_not_a_user():
    with pytest.raises(TypeError, match="Expected a user"):
        visible(recommender_for(Post), 7)


@pytest.mark.parametrize(
    "make",
    [
        lambda: Post.objects.all(),
        lambda: Post.objects.order_by("title").reverse(),
        lambda: Post.objects.filter(title="p1") | Post.objects.exclude(title="p1"),
        lambda: Post.objects.annotate(writers=Count("authors")).filter(writers=0, language="en"),
        lambda: Post.objects.filter(tags__name__in=["a", "b"]).distinct(),
        lambda: Post.objects.select_related("category").defer("body"),
    ],
)
def test_any_shape_of_queryset_keeps_the_order(posts, declare, make):
    assert related_items(posts[0], count=2, queryset=make()) == posts[1:3]
    declare(Post, get_queryset=lambda self: make())
    assert related_items(posts[0], count=2) == posts[1:3]
    assert recommended_for(favourites(UserFactory(), posts[0]), Post, count=2) == posts[1:3]


@pytest.mark.parametrize(
    "make",
    [
        lambda: Post.objects.filter(published=False) | Post.objects.filter(title="p2"),
        lambda: Post.objects.filter(pk__in=Post.objects.filter(title__in=["p1", "p2"])),
        lambda: Post.objects.filter(tags__name="c").annotate(writers=Count("authors")),
    ],
)
def test_no_shape_of_queryset_brings_back_a_hidden_item(posts, declare, make):
    declare(Post, get_queryset=lambda self: Post.objects.exclude(pk__in=hidden))
    hidden = Post.objects.filter(published=False)
    hide(posts[1])
    assert related_items(posts[0], queryset=make()) == [posts[2]]

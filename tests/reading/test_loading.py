"""The short cuts through Django's private classes give what its public API gives."""

import pytest
from django.db.models import Count, Exists, OuterRef, Q, QuerySet

from django_jaccard_rec.db import internals
from django_jaccard_rec.db.by_key import load, values_by_key
from django_jaccard_rec.shortcuts import popular_items
from tests.factories import PostFactory
from tests.reading.helpers import crowd, recompute
from tests.testapp.models import Category, FeaturedPost, Like, Post, Review


class OnlyEnglish(QuerySet):
    def filter(self, *conditions, **lookups):
        return super().filter(*conditions, **lookups, language="en")


@pytest.fixture(params=[True, False], ids=["checked release", "newer release"])
def release(request, monkeypatch):
    monkeypatch.setattr(internals, "IS_CHECKED", request.param and internals.IS_CHECKED)


def state(item):
    values = {name: (type(value), value) for name, value in vars(item).items() if name[0] != "_"}
    return type(item), item._state.db, item._state.adding, values


@pytest.mark.parametrize(
    "query",
    [
        lambda: Post.objects.all(),
        lambda: Post.objects.none(),
        lambda: Post.objects.filter(Q(title="50%") | Q(language="fr")).order_by("title").reverse(),
        lambda: Post.objects.exclude(category=None),
        lambda: Post.objects.filter(category__title="news"),
        lambda: Post.objects.filter(~Exists(Like.objects.filter(post=OuterRef("pk")))),
        lambda: Post.objects.annotate(writers=Count("authors")),
        lambda: Post.objects.only("title").reverse(),
        lambda: Category.objects.get().post_set.all(),
        lambda: FeaturedPost.objects.filter(published=True),
        lambda: Review.objects.all(),
        lambda: OnlyEnglish(Post),
    ],
)
def test_items_are_loaded_as_the_queryset_would_load_them(release, query):
    news = Category.objects.create(title="news")
    posts = [PostFactory(title="50%"), PostFactory(language="fr", category=news)]
    posts += [Review.objects.create(category=news), PostFactory(published=False)]
    keys = [post.pk for post in reversed(posts)]
    expected = {item.pk: state(item) for item in query().filter(pk__in=keys)}
    assert {key: state(item) for key, item in load(query(), keys).items()} == expected
    assert values_by_key(query(), keys).keys() == expected.keys()
    assert {*[key for key in keys if key in expected][:2]} <= load(query(), keys, 2).keys()


def test_every_kind_of_key_is_loaded_in_its_own_type(release, make):
    items = make.create_batch(3)[::-1]
    queryset, keys = type(items[0]).objects.all(), [item.pk for item in items]
    assert load(queryset, keys, 2) == {item.pk: item for item in items[:2]}
    assert values_by_key(queryset, keys).keys() == set(keys)


def test_a_filter_names_its_partition_on_any_release(release, declare):
    declare(Post, partition_by=["language"])
    posts = [PostFactory(language=code) for code in ("en", "fr")]
    crowd(*posts)
    recompute()
    assert popular_items(Post, queryset=Post.objects.filter(language="fr")) == posts[1:]
    assert popular_items(Post, queryset=Post.objects.exclude(language="de")) == []

import pickle
import re

import pytest
from django.contrib.contenttypes.models import ContentType
from django.db import connection, models
from django.db.models import Count, FilteredRelation, Prefetch, Q
from django.test.utils import isolate_apps

from django_jaccard_rec.favourites import bulk_favourite, favourite
from django_jaccard_rec.models import Favourite, RecommendableMixin, Tag, TaggedItem
from django_jaccard_rec.tags import bulk_tag, tags_of
from tests.factories import BookFactory, PostFactory, UserFactory
from tests.testapp.models import FeaturedPost, Like, Page, Post, Product, Review

pytestmark = pytest.mark.django_db


def create(model, title):
    return model.objects.create(title=title, **{"slug": title} if model is Page else {})


def titles(items):
    return sorted(item.title for item in items)


@pytest.fixture(params=[Post, Review, FeaturedPost, Product, Page])
def model(request):
    both, one, bare = (create(request.param, title) for title in ["both", "one", "bare"])
    both.tags.add("django", "orm")
    one.tags.add("django")
    favourite(UserFactory(), both)
    if isinstance(bare.pk, int):
        namesake = BookFactory(id=bare.pk)
        tags_of(namesake).add("django")
        favourite(UserFactory(), namesake)
    tags_of(BookFactory()).add("django")
    return request.param


def test_filtering(model):
    items, orm = model.objects, Tag.objects.get(name="orm")
    assert titles(items.filter(tags__name="Django")) == ["both", "one"]
    assert titles(items.filter(tags__name__in=[" ORM", "x"])) == ["both"]
    assert titles(items.filter(tags__name__icontains="RM")) == ["both"]
    assert titles(items.filter(tags__slug="orm")) == ["both"]
    assert titles(items.filter(tags=orm)) == titles(items.filter(tags__in=[orm])) == ["both"]
    assert titles(items.filter(tags__name="django").filter(tags__name="orm")) == ["both"]
    assert titles(items.filter(tags__isnull=True)) == ["bare"]
    assert titles(items.filter(Q(tags=orm) | Q(title="bare"))) == ["bare", "both"]
    assert titles(items.filter(favourites__user__is_active=True)) == ["both"]
    chosen = FilteredRelation("tags", condition=Q(tags__name="ORM"))
    assert titles(items.annotate(chosen=chosen).filter(chosen__slug="orm")) == ["both"]


def test_excluding(model):
    assert titles(model.objects.exclude(tags__name="ORM")) == ["bare", "one"]
    assert titles(model.objects.exclude(tags__name="django")) == ["bare"]
    assert titles(model.objects.exclude(tags__isnull=True)) == ["both", "one"]
    assert titles(model.objects.exclude(favourites__user__is_active=True)) == ["bare", "one"]


def test_values_and_counts(model):
    items = model.objects.order_by("title")
    assert set(items.values_list("title", "tags__name")) == {
        ("bare", None),
        ("both", "django"),
        ("both", "orm"),
        ("one", "django"),
    }
    assert [item.n for item in items.annotate(n=Count("tags"))] == [0, 2, 1]
    assert [item.n for item in items.annotate(n=Count("favourites"))] == [0, 1, 0]


def test_prefetching(model, django_assert_num_queries):
    with django_assert_num_queries(3):
        items = list(model.objects.order_by("title").prefetch_related("tags", "favourites"))
        assert [tags_of(item).names() for item in items] == [[], ["django", "orm"], ["django"]]
        assert [item.favourites.count() for item in items] == [0, 1, 0]
    assert pickle.loads(pickle.dumps(items))[2].tags.names() == ["django"]
    assert items[1].tags.filter(name="orm").count() == 1
    items[0].tags.add("new")
    favourite(UserFactory(), items[0])
    assert (items[0].tags.names(), items[0].favourites.count()) == (["new"], 1)


def test_prefetching_a_narrower_queryset(model):
    only_orm = Prefetch("tags", Tag.objects.filter(name="orm"))
    items = model.objects.order_by("title").prefetch_related(only_orm)
    assert [item.tags.names() for item in items] == [[], ["orm"], []]


def test_parent_child_and_proxy_share_their_links():
    review = Review.objects.create()
    views = [review, Post.objects.get(), FeaturedPost.objects.get()]
    for name, view in zip("abc", views, strict=True):
        view.tags.add(name)
        favourite(UserFactory(), view)
    assert [(view.tags.names(), view.favourites.count()) for view in views] == [
        (["a", "b", "c"], 3)
    ] * 3


def test_filtering_through_another_relation():
    post = PostFactory()
    post.tags.add("a")
    like, other = (Like.objects.create(post=p, user=UserFactory()) for p in (post, PostFactory()))
    assert Like.objects.get(post__tags__name="A") == like
    assert Like.objects.exclude(post__tags__name="A").get() == other


def test_building_a_queryset_runs_no_query(django_assert_num_queries):
    ContentType.objects.clear_cache()
    with django_assert_num_queries(0):
        Post.objects.filter(tags__name="a").exclude(tags__name="b").annotate(Count("favourites"))


def test_the_mixin_adds_no_column():
    assert {field.name for field in Page._meta.concrete_fields} == {"slug", "title", "published"}


@isolate_apps("tests.testapp")
def test_the_mixin_on_a_composite_key_is_a_check_error():
    class Seat(RecommendableMixin):
        pk = models.CompositePrimaryKey("row", "number")
        row = models.IntegerField()
        number = models.IntegerField()

        class Meta:
            app_label = "testapp"

    assert [error.id for error in Seat.check()] == ["jaccard_rec.E100"]
    assert Page.check() == []


def scans(queryset):
    """The steps of the query plan that read a whole table, or all the links of a model."""
    plan = queryset.explain(format="TRADITIONAL" if connection.vendor == "mysql" else None)
    if connection.vendor == "sqlite":
        return re.findall(r"SCAN .*|.*\(content_type_id=\?\).*", plan)
    if connection.vendor == "postgresql":
        return re.findall(r"Seq Scan.*|Cond: \(content_type_id = \d+\)$", plan, re.MULTILINE)
    # MySQL has a column of partitions that MariaDB lacks.
    return re.findall(
        r"SIMPLE \S+ (?:None )?(?:ALL|index) .*|.* ref \S+ \S+ \d+ const \d{3,}.*", plan
    )


@pytest.mark.django_db(transaction=True)
@pytest.mark.parametrize("model", [Post, Product, Page])
def test_lookups_go_through_indexes(model):
    keys = [{"slug": f"page-{n}"} if model is Page else {} for n in range(3000)]
    model.objects.bulk_create(model(**key) for key in keys)
    items, user = list(model.objects.all()), UserFactory()
    bulk_tag((item, f"tag {n}") for n, item in enumerate(items))
    bulk_favourite((user, item) for item in items)
    with connection.cursor() as cursor:
        for table in (model, Tag, TaggedItem, Favourite):
            word = "ANALYZE TABLE" if connection.vendor == "mysql" else "ANALYZE"
            cursor.execute(f"{word} {table._meta.db_table}")
    one = model.objects.filter(pk=items[0].pk)
    assert scans(model.objects.filter(title="unindexed"))
    assert scans(model.objects.filter(tags__name="TAG 7")) == []
    assert scans(model.objects.filter(tags__slug="tag-7")) == []
    assert scans(one.values_list("tags__name")) == []
    assert scans(one.values_list("favourites__created")) == []
    assert scans(items[0].tags.all()) == []

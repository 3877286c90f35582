import pickle
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from threading import Barrier

import pytest
from asgiref.sync import async_to_sync
from django.contrib.auth import get_user_model
from django.db import connection, transaction
from django.test.utils import CaptureQueriesContext

from django_jaccard_rec import shortcuts
from django_jaccard_rec.features import Tags, Values, Words
from django_jaccard_rec.limits import MAX_COUNT
from django_jaccard_rec.models import Override, StoredList
from django_jaccard_rec.recommenders import PlainRecommender
from django_jaccard_rec.registry import NotRegistered
from django_jaccard_rec.shortcuts import (
    block,
    clear_override,
    dismiss,
    pin,
    prefetch_related_items,
    recommended_for,
    recommended_from,
    related_items,
    score_unsaved,
)
from tests.factories import (
    EVERY_KIND_OF_KEY,
    PageFactory,
    PostFactory,
    ProductFactory,
    UserFactory,
)
from tests.reading.helpers import change, crowd, hide, recompute, sources, tagged
from tests.testapp.models import Category, FeaturedPost, Page, Post, Product, Review


@pytest.mark.parametrize("factory", EVERY_KIND_OF_KEY)
def test_a_list_costs_two_queries_and_carries_scores(factory, declare, django_assert_num_queries):
    model = factory._meta.model
    declare(model, PlainRecommender, features=[Tags()])
    far, middle, near, obj = (tagged(n, factory) for n in ["a", "a b", "a b c", "a b c d"])
    recompute(model)
    with django_assert_num_queries(2):
        items = related_items(obj, count=2)
    assert items == [near, middle]
    assert [(i.rec_score, i.rec_distance) for i in items] == [(0.75, 0.25), (0.5, 0.5)]
    assert sources(items) == ["similar", "similar"]
    pin(obj, far)
    block(obj, near)
    assert related_items(obj) == [far, middle]


def test_text_keys_may_hold_anything():
    slugs = ["a,b", "a", "b", "q\"uo'te\\", "%s", "日本 😀"]
    pages = [tagged(" ".join("abcdef"[: n + 1]), PageFactory, slug=s) for n, s in enumerate(slugs)]
    recompute(Page)
    for count in range(6):
        assert related_items(pages[-1], count=count) == pages[-2::-1][:count]
    prefetch_related_items(pages)
    assert related_items(pages[-1]) == pages[-2::-1]


def test_an_item_that_was_never_computed_has_an_empty_list():
    assert related_items(PostFactory()) == []


def test_proxy_and_child_read_their_parents_list():
    post, review = tagged("a"), tagged("a", Review.objects.create)
    recompute()
    assert related_items(review) == [post]
    assert FeaturedPost.objects.get(pk=post.pk).related_items() == [review.post_ptr]


def test_pins_come_first_in_their_order_and_survive_a_run(posts):
    stranger = PostFactory()
    for item in (stranger, posts[3], stranger):
        pin(posts[0], item)
    block(posts[0], posts[1])
    recompute()
    items = related_items(posts[0])
    assert items == [stranger, posts[3], posts[2], posts[4]]
    assert sources(items) == ["pinned", "pinned", "similar", "similar"]
    assert items[0].rec_score == 0 < items[1].rec_score
    assert Override.objects.count() == 3


def test_an_override_replaces_the_other_and_can_be_cleared(posts):
    block(posts[0], posts[2])
    pin(posts[0], posts[4])
    pin(posts[0], posts[2])
    assert related_items(posts[0], count=2) == [posts[4], posts[2]]
    for item in (posts[2], posts[4], posts[4]):
        clear_override(posts[0], item)
    assert related_items(posts[0]) == posts[1:]


def test_editors_who_pin_at_once_leave_one_row(transactional_db):
    post, item, user = PostFactory(), PostFactory(), UserFactory()
    start = Barrier(4)

    def edit(_):
        with closing(connection):
            start.wait()
            for source in (post, user):
                with transaction.atomic():
                    pin(source, item)

    pin(item, post)  # Loads the content types, so that each transaction begins with a write.
    with ThreadPoolExecutor(4) as pool:
        list(pool.map(edit, range(4)))
    assert Override.objects.of_object(item).count() == 2


def test_overrides_that_could_never_show_are_refused():
    post = PostFactory()
    with pytest.raises(ValueError, match="its own list"):
        pin(post, post)
    with pytest.raises(ValueError, match="relates_to"):
        pin(post, ProductFactory())
    with pytest.raises(NotRegistered):
        block(UserFactory(), Category.objects.create())


def test_a_registered_user_model_has_two_lists(declare):
    user_model = get_user_model()
    declare(user_model, get_queryset=lambda self: user_model.objects.all())
    user, beside, suggested = UserFactory.create_batch(3)
    pin(user, beside, as_item=True)
    pin(user, suggested)
    assert related_items(user) == [beside]
    assert recommended_for(user, user_model) == [suggested]
    assert shortcuts.explain(user, beside, as_item=True)
    assert not shortcuts.explain(user, beside)


@pytest.mark.parametrize("loaded", [("language", "category"), ("title",)])
def test_an_entry_that_moved_to_another_partition_is_dropped(
    loaded, declare, django_assert_max_num_queries
):
    declare(Post, features=[Tags()], partition_by=["language", "category"], refill=False)
    post, moved, filed, pinned, stayed = (tagged("a") for _ in range(5))
    recompute()
    change(moved, language="fr")
    change(pinned, language="fr")
    change(filed, category=Category.objects.create())
    pin(post, pinned)
    queryset = Post.objects.only(*loaded)
    post = queryset.get(pk=post.pk)
    with django_assert_max_num_queries(3):
        assert related_items(post, count=1, queryset=queryset) == [stayed]
    every = list(queryset.order_by("pk"))
    with django_assert_max_num_queries(2):
        prefetch_related_items(every, queryset=queryset)
        assert related_items(every[1], queryset=queryset) == [pinned]


def test_a_small_partition_gets_a_full_list(declare):
    declare(Post, features=[Tags()], partition_by=["language"], stored=2)
    for _ in range(5):
        tagged("a b")
    french = [tagged(names, language="fr") for names in ("a b", "a c", "a d")]
    recompute()
    assert related_items(french[0]) == french[1:]


def test_lists_are_padded_only_on_request_and_within_the_partition(declare):
    options = {"features": [Tags()], "partition_by": ["language"]}
    declare(Post, **options)
    post, similar, liked, blocked = tagged("a"), tagged("a"), tagged("b"), tagged("c")
    crowd(post, similar, liked, blocked, tagged("a", language="fr"))
    recompute()
    block(post, blocked)
    assert related_items(post) == [similar]
    declare(Post, pad_related=True, **options)
    items = related_items(post)
    assert (items, sources(items)) == ([similar, liked], ["similar", "popular"])


def test_another_model_is_read_through_its_own_recommender(declare, django_assert_num_queries):
    declare(Post, features=[Tags()], relates_to=["testapp.Product"])
    post = tagged("a b")
    near, hidden, far = (tagged(names, ProductFactory) for names in ("a b", "a b", "a"))
    recompute()
    hide(hidden)
    with django_assert_num_queries(2):
        assert related_items(post, model=Product, count=2) == [near, far]
    pin(post, far)
    assert related_items(post, model="testapp.Product") == [far, near]
    assert related_items(post) == []
    with pytest.raises(ValueError, match=r"Add 'testapp\.Page' to PostRecommender\.relates_to"):
        related_items(post, model=Page)


@pytest.mark.parametrize(
    ("count", "error"), [(-1, ValueError), (MAX_COUNT + 1, ValueError), ("3", TypeError)]
)
def test_a_bad_count_is_refused(count, error):
    with pytest.raises(error, match="count must be"):
        related_items(PostFactory(), count=count)


@pytest.mark.parametrize("factory", EVERY_KIND_OF_KEY)
def test_an_unsaved_object_points_at_score_unsaved(factory):
    with pytest.raises(ValueError, match="score_unsaved"):
        related_items(factory.build())


def test_an_unsaved_object_is_scored_for_its_reader(declare):
    declare(
        Post,
        PlainRecommender,
        features=[Words("title", language=None), Tags(), Values("language")],
        visible_to=lambda self, queryset, user: queryset.filter(members_only=False),
    )
    near, far = tagged("a", title="red fox"), tagged("", title="red hen")
    tagged("a", title="red fox", members_only=True)
    items = score_unsaved(Post(title="red fox"), tags=["A"])
    assert [(item, item.rec_score) for item in items] == [(near, 1), (far, 2 / 5)]


def test_a_prefetch_serves_any_number_of_lists(posts, django_assert_num_queries):
    pin(posts[1], posts[4])
    expected = [[(i, i.rec_score) for i in related_items(post, count=3)] for post in posts]
    with django_assert_num_queries(2):
        prefetch_related_items(posts)
        lists = [related_items(post, count=3) for post in posts]
    assert [[(i, i.rec_score) for i in items] for items in lists] == expected


def test_a_prefetched_list_reaches_the_end_of_its_tail(posts):
    for post in posts[1:4]:
        hide(post)
    prefetch_related_items([posts[0], PostFactory()], count=1)
    assert [(i, i.rec_source) for i in related_items(posts[0], count=1)] == [(posts[4], "similar")]


def test_a_prefetch_takes_more_objects_than_a_query_takes_parameters(django_assert_num_queries):
    Post.objects.bulk_create(Post() for _ in range(1200))
    every = list(Post.objects.order_by("pk"))
    pin(every[-1], every[0])
    with django_assert_num_queries(2):
        prefetch_related_items(every)
        assert related_items(every[-1]) == [every[0]]


def test_a_prefetch_serves_no_other_question(posts):
    member = UserFactory()
    change(posts[1], members_only=True)
    prefetch_related_items(posts, count=2, user=member)
    prefetch_related_items(posts, queryset=Post.objects.filter(pk=posts[4].pk))
    assert related_items(posts[0], count=2) == posts[2:4]
    assert related_items(posts[0], count=4, user=member) == posts[1:]
    assert related_items(posts[0], queryset=Post.objects.filter(pk=posts[3].pk)) == [posts[3]]
    cached = pickle.dumps(posts[0])
    hide(posts[1])
    assert related_items(pickle.loads(cached), count=2, user=member) == posts[2:4]


def test_a_basket_sums_its_lists(declare, django_assert_num_queries):
    declare(Post, PlainRecommender, features=[Tags()])
    one, two, both, first, second = map(tagged, ["a b", "c d", "a b c d", "a", "c x y"])
    recompute()
    with django_assert_num_queries(3):
        items = recommended_from([one, two, one])
    assert [(i, i.rec_score) for i in items] == [(both, 0.5), (first, 0.25), (second, 0.125)]
    assert recommended_from([one, both], count=1) == [first]
    pin(two, second)
    pin(two, first)
    block(one, first)
    assert recommended_from(Post.objects.filter(pk__in=[one.pk, two.pk])) == [second, both]
    user = UserFactory()
    dismiss(user, second)
    assert recommended_from([one, two], user=user) == [both]


def test_a_bad_basket_is_refused():
    assert recommended_from([]) == []
    with pytest.raises(TypeError, match="list or QuerySet"):
        recommended_from(PostFactory())
    with pytest.raises(ValueError, match="one model"):
        recommended_from([PostFactory(), ProductFactory()])
    Post.objects.bulk_create(Post() for _ in range(201 - Post.objects.count()))
    with pytest.raises(ValueError, match="at most 200 objects, not 201"):
        recommended_from(Post.objects.all())


def test_lists_are_read_from_the_routers_database(posts, settings):
    class Router:
        def db_for_read(self, model, **hints):
            asked.append(model)
            return connection.alias

    asked = []
    settings.DATABASE_ROUTERS = [Router()]
    related_items(posts[0])
    assert {StoredList, Post} <= set(asked)


def test_async_twins(posts):
    async def read():
        await shortcuts.apin(posts[0], posts[4])
        return await shortcuts.arelated_items(posts[0], count=2)

    assert async_to_sync(read)() == [posts[4], posts[1]]
    without_twin = {n for n in shortcuts.__all__ if n[0] != "a" and not hasattr(shortcuts, f"a{n}")}
    assert without_twin == {"format_tags", "parse_tags", "tags_of"}


@pytest.mark.skipif(connection.vendor != "sqlite", reason="Only SQLite plans without statistics.")
def test_entries_are_found_by_key_whatever_other_index_there_is(posts, declare):
    declare(Post, get_queryset=lambda self: Post.objects.filter(language="en"))
    with connection.cursor() as cursor:
        cursor.execute("CREATE INDEX tempting ON testapp_post (language, title)")
        with CaptureQueriesContext(connection) as queries:
            assert related_items(posts[0]) == posts[1:]
        cursor.execute(f"EXPLAIN QUERY PLAN {queries[1]['sql']}")
        assert "USING INTEGER PRIMARY KEY" in cursor.fetchone()[-1]

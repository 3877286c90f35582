from datetime import UTC, datetime

import pytest
from django.core import serializers
from django.core.management import call_command
from django.db import connection, migrations, transaction
from django.db.models import F, Q
from django.db.models.signals import post_migrate

from django_jaccard_rec.db.keys import type_id
from django_jaccard_rec.features import Feature, Together, Values, Words
from django_jaccard_rec.models import Change, Run, TaggedItem, Visit
from django_jaccard_rec.tracking.changes import ANY_ITEM
from tests.factories import PostFactory, UserFactory
from tests.queries import statements
from tests.testapp.models import Category, FeaturedPost, Like, Post, Review

pytestmark = pytest.mark.django_db


def take_changes(name=""):
    changes = Change.objects.filter(model=type_id(Post), name=name)
    keys = sorted(changes.values_list("key", flat=True))
    changes.delete()
    return keys


def edit(obj, only=None, **values):
    Change.objects.all().delete()
    for name, value in values.items():
        setattr(obj, name, value)
    obj.save(update_fields=only)
    return take_changes()


@pytest.fixture
def post(track):
    """A post whose recommender reads through relations."""
    features = [Values("authors", "authors__username"), Words("title", "category__title")]
    track(Post, features=features, favourites="likes__user")
    post = PostFactory(category=Category.objects.create())
    post.save()
    take_changes()
    return post


def test_only_a_save_that_alters_what_is_read_is_a_change(post):
    key = [str(post.pk)]
    assert edit(post) == edit(post, body="unread") == []
    assert edit(post, ["body"], title="Not saved") == []
    assert edit(post, ["title"]) == edit(post, title="NOT SAVED") == key
    assert edit(post, title=F("body")) == key
    post.refresh_from_db()
    assert edit(post, ["category_id"], category=None) == key
    assert edit(post, published=False) == key
    assert edit(Post.objects.only("body").get(), body="deferred") == []


def test_a_stale_instance_that_puts_old_values_back_is_a_change(post):
    edit(Post.objects.get(), title="Newer")
    assert edit(post) == [str(post.pk)]


def test_what_a_save_costs(post):
    assert len(statements(lambda: post.save(update_fields=["body"]))) == 1
    reads = 2 if connection.vendor == "sqlite" else 1
    assert len(statements(post.save)) == 1 + reads
    post.title = "Other"
    assert len(statements(post.save)) == 1 + reads + 2


@pytest.mark.parametrize(
    "declared",
    [
        {"same_as": "language"},
        {"date_field": "language"},
        {"partition_by": ["language"]},
        {"features": [Words("title", language=F("language"))]},
        {"features": [Together("likes__user", where=Q(language="en"))]},
        {"features": [type("Own", (Feature,), {"terms_of": lambda self, obj: obj.language})()]},
        {"get_queryset": lambda self: Post.objects.exclude(language__startswith="x")},
        {
            "get_queryset": lambda self: Post.objects.filter(
                pk__in=[p.pk for p in Post.objects.all()]
            )
        },
        {"get_queryset": lambda self: Post.objects.extra(where=["missing"]).first()},
    ],
)
def test_every_way_of_reading_a_field(declared, declare):
    post = PostFactory()
    assert edit(post, language="fr") == []
    declare(Post, **declared)
    assert edit(post, language="de") == [str(post.pk)]
    assert edit(post) == []


def test_each_named_list_hears_of_its_own_fields(post, track):
    track(Post, name="long", features=[Words("body")])
    assert (edit(post, body="new"), take_changes("long")) == ([], [str(post.pk)])
    assert (edit(post, title="new"), take_changes("long")) == ([str(post.pk)], [])


def test_a_rollback_leaves_no_change(post):
    with transaction.atomic():
        post.title = "Other"
        post.save()
        transaction.set_rollback(True)
    assert take_changes() == []


@pytest.mark.parametrize("model", [Post, Review, FeaturedPost])
def test_saves_and_deletes_through_children_and_proxies(model):
    item = model.objects.create()
    key = [str(item.pk)]
    assert take_changes() == edit(item, title="Other") == key
    item.delete()
    assert take_changes() == key


def test_many_to_many_changes_from_either_side(post):
    user = UserFactory()
    post.authors.add(user)
    assert take_changes() == [str(post.pk)]
    post.authors.add(user)
    assert take_changes() == []
    assert edit(user, username="renamed") == [str(post.pk)]
    user.post_set.remove(post)
    assert take_changes() == [str(post.pk)]
    user.post_set.clear()
    assert take_changes() == [ANY_ITEM]


def test_the_sites_own_likes_change_their_old_and_new_items(post):
    like = Like.objects.create(post=post, user=UserFactory())
    assert take_changes() == edit(like, user=UserFactory()) == [str(post.pk)]
    assert edit(like) == []
    other = PostFactory()
    assert edit(like, post=other) == sorted([str(post.pk), str(other.pk)])
    assert ANY_ITEM in edit(Like(pk=like.pk, post=post, user=like.user))
    Like.objects.all().delete()
    assert take_changes() == [str(post.pk)]


def test_the_time_and_condition_of_a_group_are_watched(track):
    groups = Together(
        "likes__user", time="likes__user__date_joined", where=~Q(likes__user__email="void")
    )
    track(Post, features=[groups])
    liked, _ = PostFactory.create_batch(2)
    user = Like.objects.create(post=liked, user=UserFactory()).user
    assert edit(user, first_name="Unread") == []
    assert edit(user, email="void") == [str(liked.pk)]
    assert edit(user, date_joined=datetime(2020, 1, 1, tzinfo=UTC)) == [str(liked.pk)]


def test_editing_or_deleting_a_row_that_is_read(post):
    PostFactory()
    assert edit(post.category, published=False) == []
    assert edit(post.category, title="Other") == [str(post.pk)]
    post.category.delete()
    assert take_changes() == [ANY_ITEM]


def test_deactivating_a_user_is_a_change_and_logging_in_is_not(client):
    client.force_login(user := UserFactory())
    assert take_changes() == edit(user, first_name="Ada") == []
    assert edit(user, is_active=False) == edit(user, ["is_active"], is_active=True) == [ANY_ITEM]


def test_a_table_that_get_queryset_filters_on_starts_a_task(
    track, settings, django_capture_on_commit_callbacks
):
    def tasks_after(**options):
        with django_capture_on_commit_callbacks() as callbacks:
            category.save(**options)
        return len(callbacks)

    settings.JACCARD_REC_REFRESH_DELAY, category = 10, Category.objects.create()
    track(Post, get_queryset=lambda self: Post.objects.filter(category__published=True))
    assert (tasks_after(update_fields=["title"]), tasks_after()) == (0, 1)


def test_a_visit_is_no_change(post):
    Visit.objects.create(content_type_id=type_id(Post), object_int=post.pk, visit=1)
    assert take_changes() == []


def test_a_mass_delete_leaves_one_change():
    Post.objects.bulk_create(Post() for _ in range(500))
    Post.objects.all().delete()
    assert take_changes() == [ANY_ITEM]


@pytest.mark.parametrize("model", [Post, TaggedItem])
def test_loading_a_fixture_is_one_change(model, tmp_path):
    for post in PostFactory.create_batch(3):
        post.tags.add("a")
    (fixture := tmp_path / "rows.json").write_text(
        serializers.serialize("json", model.objects.all())
    )
    Run.objects.create(model_id=type_id(Post))
    take_changes()
    queries = statements(lambda: call_command("loaddata", fixture, verbosity=0))
    assert len([sql for sql in queries if "INTO" in sql and Change._meta.db_table in sql]) == 1
    assert take_changes() == [ANY_ITEM]


def test_any_migration_after_the_first_run_is_a_change():
    def migrate(*plan):
        config = Change._meta.app_config
        post_migrate.send(config, app_config=config, verbosity=0, using="default", plan=plan)
        return take_changes()

    step = migrations.Migration("0002_add_tags", "testapp"), False
    assert migrate(step) == []
    Run.objects.create(model_id=type_id(Post))
    assert (migrate(), migrate(step)) == ([], [ANY_ITEM])

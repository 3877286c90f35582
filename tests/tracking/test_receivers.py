import pytest
from django.db import connection, transaction
from django.db.models.signals import m2m_changed, post_delete, post_save, pre_delete
from django.test.utils import CaptureQueriesContext

from django_jaccard_rec.db.keys import type_id
from django_jaccard_rec.features import Values, Words
from django_jaccard_rec.models import Change
from django_jaccard_rec.tracking import batch_delete
from django_jaccard_rec.tracking.receivers import connect_triggers
from tests.factories import PostFactory, UserFactory
from tests.testapp.models import Category, FeaturedPost, Like, Post, Review

pytestmark = pytest.mark.django_db
ANY_ITEM = [""]


def take_marks():
    marks = Change.objects.filter(model=type_id(Post))
    keys = sorted(marks.values_list("key", flat=True))
    marks.delete()
    return keys


@pytest.fixture
def post(declare, monkeypatch):
    """A post whose recommender reads through relations, with its signals for this test alone."""
    for signal in (post_save, pre_delete, post_delete, m2m_changed):
        monkeypatch.setattr(signal, "receivers", signal.receivers.copy())
        monkeypatch.setattr(signal, "sender_receivers_cache", {})
    callbacks = {sender: each.copy() for sender, each in batch_delete._callbacks.items()}
    monkeypatch.setattr(batch_delete, "_callbacks", callbacks)
    features = [Values("authors", "authors__username"), Words("category__title")]
    connect_triggers(declare(Post, features=features, favourites="likes__user"))
    post = PostFactory(category=Category.objects.create())
    take_marks()
    return post


def test_a_save_costs_one_extra_query(post):
    with CaptureQueriesContext(connection) as queries:
        post.save()
    assert len(queries) == 2
    assert take_marks() == [str(post.pk)]


def test_a_rollback_leaves_no_mark(post):
    with transaction.atomic():
        post.save()
        transaction.set_rollback(True)
    assert take_marks() == []


@pytest.mark.parametrize("model", [Post, Review, FeaturedPost])
def test_saves_and_deletes_through_children_and_proxies_mark_once(model):
    item = model.objects.create()
    key = [str(item.pk)]
    assert take_marks() == key
    item.delete()
    assert take_marks() == key


def test_loading_a_fixture_marks_nothing(post):
    post.save_base(raw=True)
    assert take_marks() == []


def test_many_to_many_changes_mark_the_item_from_either_side(post):
    user = UserFactory()
    post.authors.add(user)
    assert take_marks() == [str(post.pk)]
    post.authors.add(user)
    assert take_marks() == []
    user.post_set.remove(post)
    assert take_marks() == [str(post.pk)]
    user.post_set.clear()
    assert take_marks() == ANY_ITEM


def test_the_sites_own_likes_mark_their_item(post):
    like = Like.objects.create(post=post, user=UserFactory())
    assert take_marks() == [str(post.pk)]
    like.delete()
    assert take_marks() == [str(post.pk)]


def test_editing_or_deleting_a_row_that_is_read_marks_every_item(post):
    post.category.save()
    assert take_marks() == ANY_ITEM
    post.category.delete()
    assert take_marks() == ANY_ITEM


def test_logging_in_marks_nothing(post, client):
    client.force_login(UserFactory())
    assert take_marks() == []


def test_a_mass_delete_leaves_one_mark():
    Post.objects.bulk_create(Post() for _ in range(500))
    Post.objects.all().delete()
    assert take_marks() == ANY_ITEM

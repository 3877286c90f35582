from datetime import UTC, datetime

import pytest
from django.contrib.auth.models import AnonymousUser
from django.core.exceptions import ImproperlyConfigured
from django.utils.functional import SimpleLazyObject

from django_jaccard_rec.favourites import bulk_favourite, dismiss, favourite, undismiss, unfavourite
from django_jaccard_rec.models import Change, Dismissal, Favourite
from tests.factories import EVERY_KIND_OF_KEY, PostFactory, UserFactory
from tests.queries import statements
from tests.testapp.models import Page, Post

pytestmark = pytest.mark.django_db


@pytest.mark.parametrize(
    ("link", "do", "undo"), [(Favourite, favourite, unfavourite), (Dismissal, dismiss, undismiss)]
)
def test_writes_are_idempotent_and_recorded(make, link, do, undo):
    item, user, other = make(), UserFactory(), UserFactory()
    do(other, item)
    Change.objects.all().delete()
    do(SimpleLazyObject(lambda: user), item)
    do(user, item)
    assert link.objects.get(user=user).key == item.pk
    undo(user, item)
    undo(user, item)
    assert link.objects.get().user == other
    assert list(Change.objects.values_list("key", flat=True)) == [str(item.pk)]


def test_bulk_favourite_takes_any_mix_of_models_and_can_be_repeated():
    items, users = [make() for make in EVERY_KIND_OF_KEY], UserFactory.create_batch(2)
    for _ in range(2):
        bulk_favourite((user, item) for user in users * 2 for item in items)
    assert [Favourite.objects.of_object(item).count() for item in items] == [2] * 4


def test_bulk_favourite_costs_a_few_queries(warm):
    user, posts = UserFactory(), Post.objects.bulk_create(Post(pk=n + 1) for n in range(3000))
    assert len(statements(lambda: bulk_favourite((user, post) for post in posts))) <= 6
    assert (Favourite.objects.count(), Change.objects.count()) == (3000, 1)


@pytest.mark.parametrize("write", [favourite, unfavourite, lambda *pair: bulk_favourite([pair])])
def test_refusals(write, declare):
    user, post = UserFactory(), PostFactory()
    with pytest.raises(TypeError, match="log in"):
        write(AnonymousUser(), post)
    with pytest.raises(TypeError, match="and then an object"):
        write(post, user)
    with pytest.raises(ValueError, match="Save it first"):
        write(user, Post())
    with pytest.raises(ValueError, match="at most 255"):
        write(user, Page(slug="x" * 256))
    declare(Post, favourites="likes__user")
    with pytest.raises(ImproperlyConfigured, match="likes__user"):
        write(user, post)
    assert not Favourite.objects.exists()


def test_dismissing_works_beside_the_sites_own_relation(declare):
    declare(Post, favourites="likes__user")
    dismiss(UserFactory(), PostFactory())
    assert Dismissal.objects.count() == 1


@pytest.mark.django_db
def test_an_import_keeps_its_times():
    user, (old, naive, undated) = UserFactory(), PostFactory.create_batch(3)
    then = datetime(2020, 1, 1, tzinfo=UTC)
    bulk_favourite([(user, old, then), (user, naive, datetime(2021, 6, 1)), (user, undated, None)])
    assert old.favourites.get().created == then
    assert naive.favourites.get().created.year == 2021
    assert undated.favourites.get().created.year > 2021
    with pytest.raises(TypeError, match="must be a datetime or None, not 1600000000"):
        bulk_favourite([(user, old, 1_600_000_000)])

from concurrent.futures import ThreadPoolExecutor
from contextlib import nullcontext, suppress
from threading import Barrier, BrokenBarrierError

import pytest
from django.db import connection, transaction

from django_jaccard_rec.favourites import bulk_favourite, favourite, unfavourite
from django_jaccard_rec.models import Favourite, Override, Tag, TaggedItem
from django_jaccard_rec.shortcuts import block, pin
from django_jaccard_rec.tags import bulk_tag, merge_tags
from tests.factories import PostFactory, UserFactory
from tests.testapp.models import Post

pytestmark = [pytest.mark.django_db(transaction=True), pytest.mark.usefixtures("warm")]
THREADS, ROUNDS = 4, 8


def race(action, atomic=True):
    """Call `action(thread, turn)` on all threads at once, each time inside a transaction."""
    barrier = Barrier(THREADS, timeout=20)

    def run(thread):
        try:
            for turn in range(ROUNDS):
                barrier.wait()
                with transaction.atomic() if atomic else nullcontext():
                    action(thread, turn)
                    assert not connection.needs_rollback
                    Tag.objects.count()
        except BaseException:
            barrier.abort()
            raise
        finally:
            connection.close()

    with ThreadPoolExecutor(THREADS) as pool:
        futures = [pool.submit(run, thread) for thread in range(THREADS)]
    # The error that broke the barrier first.
    for future in sorted(futures, key=lambda each: type(each.exception()) is BrokenBarrierError):
        future.result()


def test_adding_the_same_new_tags_in_opposite_orders():
    posts = PostFactory.create_batch(2)

    def add(thread, turn):
        names = [f"{letter} {turn}" for letter in "abc"]
        posts[thread // 2].tags.add(*names[:: -1 if thread % 2 else 1])

    race(add)
    assert (Tag.objects.count(), TaggedItem.objects.count()) == (3 * ROUNDS, 6 * ROUNDS)


def test_setting_overlapping_tags_on_one_item():
    post = PostFactory()
    race(lambda thread, turn: post.tags.set([f"all {turn}", f"{thread} {turn}", f"{thread % 2}"]))
    last = ROUNDS - 1
    whole_sets = [{f"all {last}", f"{thread} {last}", f"{thread % 2}"} for thread in range(THREADS)]
    assert set(post.tags.names()) in whole_sets


def test_setting_tags_on_neighbouring_items():
    posts = PostFactory.create_batch(THREADS)
    race(lambda thread, turn: posts[thread].tags.set([f"new {turn}", f"back again {turn % 2}"]))
    assert TaggedItem.objects.count() == 2 * THREADS


def test_adding_tags_that_want_the_same_slug():
    posts = PostFactory.create_batch(THREADS)
    race(lambda thread, turn: posts[thread].tags.add(f"a{' -./'[thread]}{turn}"))
    assert Tag.objects.count() == TaggedItem.objects.count() == THREADS * ROUNDS


def test_one_favourite_added_and_removed_over_and_over():
    user, post = UserFactory(), PostFactory()
    race(lambda thread, turn: (favourite if turn % 2 else unfavourite)(user, post))
    assert Favourite.objects.count() == 1


def test_many_users_toggling_one_item():
    users, post = UserFactory.create_batch(THREADS), PostFactory()
    race(lambda thread, turn: (favourite if turn % 2 else unfavourite)(users[thread], post))
    assert Favourite.objects.count() == THREADS


def test_imports_in_opposite_orders():
    users, posts = UserFactory.create_batch(ROUNDS), PostFactory.create_batch(20)

    def load(thread, turn):
        ordered = posts[:: -1 if thread % 2 else 1]
        bulk_favourite((users[turn], post) for post in ordered)
        bulk_tag((post, f"{post.pk} {turn}") for post in ordered)

    race(load)
    assert Favourite.objects.count() == TaggedItem.objects.count() == 20 * ROUNDS


@pytest.mark.skipif(connection.vendor != "mysql", reason="Only MySQL hides a conflicting row.")
def test_a_tag_newer_than_a_repeatable_read_snapshot():
    mine, theirs = PostFactory.create_batch(2)

    def tag_elsewhere():
        theirs.tags.add("new")
        connection.close()

    with connection.cursor() as cursor:
        cursor.execute("SET TRANSACTION ISOLATION LEVEL REPEATABLE READ")
    with transaction.atomic(), ThreadPoolExecutor() as pool:
        assert not Tag.objects.exists()
        pool.submit(tag_elsewhere).result()
        assert not Tag.objects.exists()
        mine.tags.add("NEW")
    assert mine.tags.names() == ["new"]


@pytest.mark.parametrize(
    "edit",
    [
        lambda names: merge_tags(Tag.objects.filter(name__in=names), into="kept"),
        lambda names: Tag.objects.filter(name__in=names).delete(),
    ],
    ids=["merging", "deleting"],
)
def test_editing_tags_beside_their_writers(edit):
    posts, doomed = PostFactory.create_batch(THREADS), PostFactory.create_batch(ROUNDS)
    bulk_tag((post, name) for post in posts + doomed for name in ["kept", "a", "b"])

    def write(thread, turn):
        names = ["a", "b", "c"][:: -1 if turn % 2 else 1]
        if thread == 0:
            edit(names)
        elif thread == 1:
            posts[1].tags.set(["kept", *names[:2]])
        elif thread == 2:
            bulk_tag((post, name) for post in (posts[2], doomed[-1]) for name in names)
        else:
            posts[3].tags.add(*names)
            if turn < ROUNDS - 1:
                doomed[turn].delete()

    race(write, atomic=connection.vendor != "sqlite")
    edit(["a", "b", "c"])
    assert [post.tags.names() for post in [*posts, doomed[-1]]] == [["kept"]] * (THREADS + 1)
    assert TaggedItem.objects.count() == THREADS + 1


def test_linking_an_item_while_it_is_deleted_leaves_no_orphan():
    posts, user = PostFactory.create_batch(ROUNDS), UserFactory()

    def write(thread, turn):
        if thread == 0:
            Post.objects.filter(pk=posts[turn].pk).delete()
            return
        with suppress(Post.DoesNotExist):
            posts[turn].tags.add("a") if thread % 2 else favourite(user, posts[turn])

    # On SQLite a deletion reads first, and so cannot wait inside a transaction.
    race(write, atomic=connection.vendor != "sqlite")
    assert (TaggedItem.objects.count(), Favourite.objects.count()) == (0, 0)


def test_editors_pinning_the_same_items():
    posts = PostFactory.create_batch(2)
    race(lambda thread, turn: (pin if turn % 2 else block)(*posts[:: -1 if thread % 2 else 1]))
    assert list(Override.objects.values_list("action", flat=True)) == [Override.Action.PIN] * 2

from concurrent.futures import ThreadPoolExecutor

import pytest
from django.db import connection, transaction

from django_jaccard_rec.db.keys import type_id
from django_jaccard_rec.favourites import favourite
from django_jaccard_rec.models import Change
from django_jaccard_rec.registry import recommender_for
from django_jaccard_rec.tags import tags_of
from django_jaccard_rec.tracking.changes import (
    clear_changes,
    read_changes,
    record_any_change,
    record_change,
)
from tests.factories import UserFactory
from tests.testapp.models import Post, Product

pytestmark = pytest.mark.django_db


def waiting(model=Post):
    return read_changes(recommender_for(model))


def test_one_change_waits_for_each_item(make):
    items = make.create_batch(2)
    for turn in range(3):
        for item in items:
            item.title = f"Title {turn}"
            item.save()
            tags_of(item).add(str(turn))
            favourite(UserFactory(), item)
        record_any_change(type(item))
    ids, keys, any_item = waiting(type(item))
    assert (len(ids), keys, any_item) == (3, {item.pk for item in items}, True)


def test_a_change_during_a_run_outlives_it():
    record_change(Post, [1, 2])
    read = waiting()
    record_change(Post, [2])
    clear_changes(read.ids, "default")
    assert waiting().keys == {2}


def test_a_key_of_an_earlier_type_stands_for_any_item():
    Change.objects.create(model_id=type_id(Product), key="7")
    assert waiting(Product)[1:] == (set(), True)


@pytest.mark.skipif(connection.vendor == "sqlite", reason="SQLite has one writer at a time.")
@pytest.mark.django_db(transaction=True)
def test_nobody_waits_for_an_open_transaction_and_its_change_is_kept(warm):
    def elsewhere(action):
        try:
            return pool.submit(action).result(timeout=10)
        finally:
            pool.submit(lambda: connection.close())

    def write_and_run():
        record_change(Post, [2, 1])
        clear_changes(waiting().ids, "default")

    record_change(Post, [1, 2])
    with ThreadPoolExecutor(1) as pool:
        with transaction.atomic():
            record_change(Post, [1])
            elsewhere(write_and_run)
        ids, keys, _ = waiting()
        assert (len(ids), keys) == (1, {1})
        with transaction.atomic():
            clear_changes(ids, "default")
            elsewhere(lambda: record_change(Post, [1]))
    assert waiting().keys == {1}

from concurrent.futures import ThreadPoolExecutor

import pytest
from django.db import connection, transaction

from django_jaccard_rec.models import PopularItem, StoredList
from django_jaccard_rec.shortcuts import bulk_favourite
from tests.factories import PostFactory, UserFactory
from tests.pipeline.helpers import recompute

pytestmark = [
    pytest.mark.django_db(transaction=True),
    pytest.mark.skipif(connection.vendor != "postgresql", reason="only it skips held rows"),
]


def test_deleting_does_not_wait_for_the_rows_that_a_run_is_replacing():
    posts, users = PostFactory.create_batch(2), UserFactory.create_batch(4)
    bulk_favourite((user, post) for user in users for post in posts)
    recompute("testapp.Post")
    gone = users[0].pk

    def delete():
        with connection.temporary_connection() as cursor:
            cursor.execute("SET lock_timeout = '2s'")
            posts[0].delete()
            users[0].delete()

    with transaction.atomic(), ThreadPoolExecutor(1) as pool:
        for table in (StoredList, PopularItem):
            assert table.objects.select_for_update()
        pool.submit(delete).result()
    recompute("testapp.Post", changed=True)
    assert not StoredList.objects.filter(kind__gt=1, owner=str(gone))
    assert {row.key for row in PopularItem.objects.all()} == {posts[1].pk}

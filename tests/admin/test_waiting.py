import time
from concurrent.futures import ThreadPoolExecutor
from threading import Event

import pytest
from django.db import connection, transaction

from django_jaccard_rec.models import Tag
from tests.factories import PostFactory

pytestmark = pytest.mark.django_db(transaction=True)


@pytest.mark.parametrize(
    ("url", "data"),
    [
        ("/desk/testapp/post/1/change/", {"title": "New", "language": "en"}),
        ("/desk/testapp/post/1/delete/", {"post": "yes"}),
        ("/admin/jaccard_rec/tag/1/change/", {"name": "new"}),
    ],
)
def test_a_save_waits_for_another_writer(admin_client, url, data):
    PostFactory(pk=1)
    Tag.objects.create(pk=1, name="old")
    is_writing = Event()

    def write():
        with transaction.atomic():
            PostFactory(pk=2)
            is_writing.set()
            time.sleep(0.5)
        connection.close()

    with ThreadPoolExecutor(1) as pool:
        other = pool.submit(write)
        assert is_writing.wait(20)
        assert admin_client.post(url, data).status_code == 302
        other.result()

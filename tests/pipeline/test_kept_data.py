"""What a run leaves for the next process saves it work, and never changes its result."""

import io
import json
import re
import shutil
import struct
import zlib

import numpy as np
import pytest
from django.core import checks
from django.db import connection
from django.test.utils import CaptureQueriesContext

from django_jaccard_rec.db.keys import type_id
from django_jaccard_rec.engine import revising
from django_jaccard_rec.engine.blending import RelatedSpace
from django_jaccard_rec.features import Fans, Tags, Together, Values, Visits, Words
from django_jaccard_rec.models import Run, StoredList
from django_jaccard_rec.pipeline.runs.shards import run_shard
from django_jaccard_rec.pipeline.storage import array_file
from django_jaccard_rec.scoring import Scoring
from django_jaccard_rec.shortcuts import bulk_favourite, bulk_visit, related_items
from tests.factories import PostFactory, UserFactory
from tests.pipeline.helpers import everything_stored, from_scratch, recompute, stored
from tests.testapp.models import Post

pytestmark = pytest.mark.django_db
TITLES = ["Rye bread", "Rye rolls", "Green tea", "Black tea", "Tea bread", "Punctures"]


@pytest.fixture
def recommender(declare, cache_folder):
    features = [Tags(), Words("title"), Values("category"), Fans(), Visits(), Together("authors")]
    posts, users = [PostFactory(title=title) for title in TITLES], UserFactory.create_batch(4)
    bulk_favourite((user, post) for at, user in enumerate(users) for post in posts[at // 3 : 3])
    bulk_visit((f"visit {n}", post, None) for n in range(4) for post in posts[2:4])
    return declare(Post, features=features, partition_by=["language"], same_as="category")


def texts_read(action):
    """Whether `action` reads the title of the oldest post."""
    title, posts = "Punctures", Post.objects.order_by("pk")
    # Without a signal, so only a run that reads the post can know.
    Post.objects.filter(pk=posts.first().pk).update(title=title)
    action()
    return posts[len(TITLES) - 1] in related_items(posts.first(), count=20)


def refresh():
    recompute("testapp.Post", changed=True)
    assert not Run.objects.latest("pk").full


def test_a_new_process_reads_only_what_has_changed(recommender, cache_folder):
    recompute("testapp.Post")
    for title in ("Oolong tea", "Oolong pots"):
        new = PostFactory(title=title)
        assert not texts_read(refresh)
    assert [post.title for post in related_items(new)] == ["Oolong tea"]
    (file,) = cache_folder.iterdir()
    assert (file.stat().st_mode & 0o777, cache_folder.stat().st_mode & 0o777) == (0o600, 0o700)


def test_a_new_long_text_is_related_without_going_through_the_others(
    declare, cache_folder, monkeypatch
):
    monkeypatch.setattr(revising, "FEWEST_WORDS", 0)
    monkeypatch.setattr(revising, "MOST_CHANGED", 1)
    declare(Post, features=[Words("title")], scoring=Scoring(long_text=1))
    posts = [PostFactory(title=title) for title in [*TITLES, "Oolong pots"]]
    recompute("testapp.Post")
    with monkeypatch.context() as patch:
        patch.delattr(revising, "choose_from")
        posts[0].delete()
        refresh()
        new = PostFactory(title="Oolong pots and punctures")
        refresh()
    revised = stored(Post)[new.pk]
    assert [key for key, _ in revised] == [posts[-1].pk, posts[-2].pk]
    assert revised == from_scratch(Post)[0][new.pk]


def flip_a_bit(file):
    data = bytearray(file.read_bytes())
    data[8] ^= 1
    file.write_bytes(data)


def block_the_folder(file):
    shutil.rmtree(file.parent)
    file.parent.write_text("No folder can be made here.")


@pytest.mark.parametrize(
    "damage",
    [
        flip_a_bit,
        block_the_folder,
        lambda file: file.unlink(),
        lambda file: file.write_bytes(b""),
        lambda file: file.write_bytes(file.read_bytes()[:-9]),
    ],
)
def test_a_damaged_file_is_done_without(recommender, cache_folder, damage):
    recompute("testapp.Post")
    damage(*cache_folder.iterdir())
    PostFactory(title="Oolong tea")
    assert texts_read(refresh)


def test_a_file_from_before_another_machines_run_is_not_used(recommender, settings, tmp_path):
    here = settings.JACCARD_REC_CACHE_DIR
    for folder in (here, tmp_path / "elsewhere"):
        settings.JACCARD_REC_CACHE_DIR = folder
        recompute("testapp.Post")
    settings.JACCARD_REC_CACHE_DIR = here
    PostFactory(title="Oolong tea")
    assert texts_read(refresh)


def share_through(settings, location):
    backend = "django.core.files.storage.FileSystemStorage"
    storage = {"BACKEND": backend, "OPTIONS": {"location": location}}
    settings.STORAGES = {**settings.STORAGES, "jaccard_rec": storage}


def test_machines_share_it_through_a_storage(recommender, settings, tmp_path):
    share_through(settings, tmp_path / "shared")
    recompute("testapp.Post")
    settings.JACCARD_REC_CACHE_DIR = tmp_path / "elsewhere"
    PostFactory(title="Oolong tea")
    assert not texts_read(refresh)
    assert len(list((tmp_path / "shared").iterdir())) == 1


@pytest.mark.parametrize("place", ["folder", "storage", "default storage"])
def test_a_place_that_the_site_serves_is_refused(settings, tmp_path, place):
    settings.MEDIA_ROOT = tmp_path
    if place == "folder":
        settings.JACCARD_REC_CACHE_DIR = tmp_path / "cache"
    elif place == "storage":
        share_through(settings, tmp_path / "cache")
    else:
        settings.STORAGES = {**settings.STORAGES, "jaccard_rec": settings.STORAGES["default"]}
    assert [error.id for error in checks.run_checks(tags=["jaccard_rec"])] == ["jaccard_rec.E015"]


def fan_out():
    return Run.objects.create(model_id=type_id(Post), shard=Run.WHOLE, shards=3).pk


def test_later_shards_read_no_item_and_give_what_one_process_does(recommender):
    whole = from_scratch(Post)
    StoredList.objects.all().delete()
    run = fan_out()
    run_shard(recommender, run, 1, 1)
    with CaptureQueriesContext(connection) as queries:
        for shard in (2, 3):
            run_shard(recommender, run, shard, 1)
    assert not [query for query in queries if "testapp_post" in query["sql"]]
    assert everything_stored(Post) == whole
    assert Run.objects.get(pk=run).status == "succeeded"


def test_a_shard_releases_its_file_without_having_changed_it(
    recommender, cache_folder, monkeypatch
):
    run, unchanged = fan_out(), []
    run_shard(recommender, run, 1, 1)
    (file,) = cache_folder.iterdir()

    def compare(decoded):
        unchanged.append(decoded.mapping[:] == file.read_bytes())

    monkeypatch.setattr(array_file.Decoded, "release", compare)
    for shard in (2, 3):
        run_shard(recommender, run, shard, 1)
    assert unchanged == [True] * 4  # After related items and after recommendations.


def test_lists_that_most_shards_need_are_computed_once(recommender, monkeypatch):
    run, filled, fill = fan_out(), [], RelatedSpace.fill
    run_shard(recommender, run, 1, 1)

    def counting(space, table, threads):
        filled.extend(np.flatnonzero(table.missing))
        fill(space, table, threads)

    monkeypatch.setattr(RelatedSpace, "fill", counting)
    for shard in (2, 3):
        run_shard(recommender, run, shard, 1)
    assert not {0, 1, 2} & {*filled}  # The rows of the three that have several fans.


def test_a_shard_that_is_tried_again_writes_only_what_is_missing(recommender):
    whole = from_scratch(Post)
    StoredList.objects.all().delete()
    run = fan_out()
    for shard in (1, 2):
        run_shard(recommender, run, shard, 1)
    Run.objects.filter(parent=run).update(status="failed")
    with CaptureQueriesContext(connection) as queries:
        for shard in (1, 2, 3):
            run_shard(recommender, run, shard, 1)
    assert everything_stored(Post) == whole
    # On MySQL, deleting lists that are not there can lock gaps which other shards insert into.
    assert not [each for each in queries if re.match("DELETE FROM .jaccard_rec_sto", each["sql"])]


def test_shards_do_not_undo_a_run_that_came_between_them(recommender):
    recompute("testapp.Post")
    run = fan_out()
    run_shard(recommender, run, 1, 1)
    Post.objects.update(title="Rye")
    whole = from_scratch(Post)
    for shard in (2, 3):
        run_shard(recommender, run, shard, 1)
    assert everything_stored(Post) == whole


@pytest.mark.parametrize(
    "node", [["object", "subprocess", "Popen", {}, None], ["array", "|O", [1], 0], ["call"]]
)
def test_a_file_can_make_nothing_but_the_apps_own_objects(tmp_path, node):
    body = json.dumps([node]).encode()
    (tmp_path / "file").write_bytes(body + struct.pack("<QI", 0, zlib.crc32(body)))
    with (tmp_path / "file").open("rb") as file, pytest.raises(ValueError, match=r"\w"):
        array_file.read(file, [])
    with pytest.raises(TypeError, match="BytesIO cannot be kept"):
        array_file.Encoded([io.BytesIO()], [])

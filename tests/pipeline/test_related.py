"""Dates, groups and texts, from a declaration to the stored lists."""

from datetime import UTC, datetime, timedelta

import pytest
from django.contrib.auth import get_user_model

from django_jaccard_rec.db.keys import key_kind
from django_jaccard_rec.features import Feature, Tags, Words
from django_jaccard_rec.models import ListKind, StoredList
from django_jaccard_rec.models.list_format import decode
from django_jaccard_rec.pipeline.runs.runner import Recomputer
from django_jaccard_rec.shortcuts import related_items, score_unsaved
from tests.factories import PostFactory, ProductFactory, UserFactory
from tests.pipeline.helpers import from_scratch, recompute, stored
from tests.testapp.models import Post, Product

pytestmark = pytest.mark.django_db


def shared_words(owner):
    """With the first entry of each of the owner's lists that has one."""
    rows = StoredList.objects.filter(kind=ListKind.RELATED, owner=str(owner.pk))
    return [
        decode(key_kind(Post), b"", b"", row.evidence).shared_words(0)
        for row in rows
        if row.entry_keys
    ]


def test_posts_close_in_time_are_more_alike(declare):
    model, start = get_user_model(), datetime(2020, 1, 1, tzinfo=UTC)
    everyone = {"get_queryset": lambda self: model.objects.all()}
    declare(model, features=[Words("first_name")], date_field="date_joined", **everyone)
    users = [
        UserFactory(first_name="Tea", date_joined=start + timedelta(days))
        for days in (0, 360, 120, 0)
    ]
    recompute(model._meta.label)
    assert stored(model)[users[0].pk] == [
        (users[3].pk, 1),
        (users[2].pk, pytest.approx(0.75)),
        (users[1].pk, pytest.approx(0.625)),
    ]
    late = model(first_name="Tea", date_joined=start + timedelta(400))
    assert score_unsaved(late, count=2) == users[1:3]


def test_the_same_thing_is_listed_once_and_never_for_itself(declare):
    declare(Post, features=[Words("title")], same_as="body")
    rows = [("Rye loaf", "a"), ("Rye loaf", "a"), ("Rye", "b"), ("Rye loaf", "b"), ("Rye", "")]
    posts = [PostFactory(title=title, body=group) for title, group in rows]
    recompute("testapp.Post")
    assert list(dict(stored(Post)[posts[0].pk])) == [posts[3].pk, posts[4].pk]
    assert score_unsaved(Post(title="Rye loaf", body="a")) == [posts[3], posts[4]]
    posts[4].body = "a"
    posts[4].save()
    recompute("testapp.Post", changed=True)
    assert list(dict(stored(Post)[posts[0].pk])) == [posts[3].pk]


@pytest.mark.parametrize("warm", [False, True])
def test_edited_texts_reach_lists_and_reasons(declare, warm):
    worker = Recomputer(declare(Post, features=[Tags(), Words("title", "body")]), warm=warm)
    titles = ["green tea", "black coffee", "green teas", "black coffee"]
    posts = [PostFactory(title=title, body="") for title in titles]
    worker.run()
    assert shared_words(posts[0]) == [{1: (2, ("green", "tea"))}]
    posts[0].title, posts[0].body = "Green", "TEA"
    posts[0].save()
    posts[1].delete()
    posts[1] = PostFactory(title="Coffee, black", body="")
    worker.run(full=False)
    assert shared_words(posts[0]) == [{1: (2, ("Green", "TEA"))}]
    assert related_items(posts[3]) == [posts[1]]
    assert stored(Post) == from_scratch(Post)[0]


def test_words_meet_across_models_in_the_owners_spelling(declare):
    declare(Post, features=[Words("title")], relates_to=[Product])
    declare(Product, features=[Words("title")])
    post = PostFactory(title="Descaling Kettles")
    ProductFactory(title="Teapot")
    kettle = ProductFactory(title="Steel kettle")
    recompute()
    assert list(dict(stored(Post, target=Product)[post.pk])) == [kettle.pk]
    assert shared_words(post) == [{0: (1, ("Kettles",))}]


def test_an_unsaved_object_is_scored_by_a_sites_own_feature(declare):
    class Initial(Feature):
        def terms_of(self, obj):
            return [obj.title[0]]

    declare(Post, features=[Initial()])
    tea, _ = PostFactory(title="Tea"), PostFactory(title="Milk")
    assert score_unsaved(Post(title="Toast")) == [tea]

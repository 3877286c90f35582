"""The quick ways of reading and finding items give what the plain ones do."""

import random
from uuid import UUID

import pytest

from django_jaccard_rec.db import keys as db_keys
from django_jaccard_rec.engine.ranking import NOBODY
from django_jaccard_rec.features import Tags
from django_jaccard_rec.pipeline.data.catalogue import Catalogue
from django_jaccard_rec.pipeline.data.membership import read_membership
from django_jaccard_rec.pipeline.data.numbering import KeyRows
from django_jaccard_rec.shortcuts import tags_of
from tests.factories import PostFactory
from tests.testapp.models import Post


def tags_in(catalogue):
    (column,) = catalogue.columns
    terms = list(column.vocabulary)
    rows = enumerate(catalogue.items.keys)
    return {key: {terms[number] for number in column.sets.of(row)} for row, key in rows}


def public_tags():
    posts = Post.objects.filter(published=True)
    return {post.pk: {tag.pk for tag in tags_of(post).all()} for post in posts}


@pytest.mark.django_db
@pytest.mark.parametrize("keys", [range(1, 9), [-(2**31), -1, 3, 4, 5, 6, 900, 901]])
def test_each_item_gets_its_own_tags_and_none_of_a_hidden_neighbour(declare, keys):
    recommender = declare(Post, features=[Tags()])
    for at, key in enumerate(keys):
        PostFactory(pk=key, published=at != 3)
    posts = list(Post.objects.order_by("pk"))  # MySQL reports a new negative key as unsigned.
    for at, post in enumerate(posts[:-1]):
        tags_of(post).set([f"own {at}", f"shared {at % 2}"])

    catalogue = Catalogue.read(recommender)
    assert tags_in(catalogue) == public_tags()

    # Read again around an item that is carried over, with rows that shift.
    tags_of(posts[2]).clear()
    tags_of(posts[5]).add("new")
    posts[0].delete()
    catalogue.update(read_membership(recommender), [posts[2].pk, posts[5].pk])
    assert tags_in(catalogue) == public_tags()


@pytest.mark.parametrize("as_key", [int, str, lambda number: UUID(int=number + 300)])
@pytest.mark.parametrize("count", [0, 1, 99, 100])
def test_rows_are_found_alike_for_few_keys_and_many(as_key, count):
    rng = random.Random(count)
    keys = sorted(map(as_key, range(-200, 200, 2)))
    asked = [as_key(rng.randint(-300, 300)) for _ in range(count)] + [None]

    expected = [keys.index(key) if key in keys else NOBODY for key in asked]
    assert KeyRows(keys).rows(asked).tolist() == expected


@pytest.mark.django_db
def test_a_missing_key_is_found_among_many(make, monkeypatch):
    monkeypatch.setattr(db_keys, "_KEYS_WORTH_COUNTING", 0)
    items = make.create_batch(3)
    model, keys = type(items[0]), [item.pk for item in items]
    assert db_keys.missing_keys(model, keys) == set()

    items[1].delete()
    assert db_keys.missing_keys(model, keys) == {keys[1]}

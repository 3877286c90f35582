import random
from dataclasses import replace
from datetime import timedelta
from math import inf

import pytest
from django.contrib.auth.models import User
from django.utils import timezone

from django_jaccard_rec.db.keys import key_kind
from django_jaccard_rec.features import Fans, Tags
from django_jaccard_rec.models import ListKind, PopularItem, RunResult, StoredList
from django_jaccard_rec.pipeline.data import behaviour
from django_jaccard_rec.pipeline.data.people import inactive_users
from django_jaccard_rec.pipeline.storage import popular as popular_table
from django_jaccard_rec.recommenders import Scoring
from django_jaccard_rec.scoring import TEXTBOOK
from django_jaccard_rec.shortcuts import (
    bulk_favourite,
    bulk_tag,
    dismiss,
    explain,
    favourite,
    popular_items,
    unfavourite,
)
from tests import reference, reference_users
from tests.factories import PostFactory, UserFactory
from tests.pipeline.helpers import everything_stored, recompute, stored, written
from tests.testapp.models import Like, Post

pytestmark = pytest.mark.django_db

NOW = timezone.now().replace(microsecond=0)
FIXED = Scoring(half_life=365, popularity_prior=0)
SCORINGS = {
    "plain": TEXTBOOK,
    "default": FIXED,
    "capped": replace(FIXED, neighbours=3, max_fans=3, max_favourites=4, min_people=2),
    "fading and popular": replace(FIXED, half_life=30, popularity_prior=1),
    "everyone votes": replace(TEXTBOOK, likeness=0.5),
}


def ago(days):
    return NOW - timedelta(days=days)


def fans(count, *items, days=0, **attributes):
    users = UserFactory.create_batch(count, **attributes)
    bulk_favourite((user, item, ago(days)) for user in users for item in items)
    return users


def listed(owner, kind=ListKind.RECOMMENDED):
    return [key for key, _ in stored(Post, kind).get(owner.pk, [])]


def popular(days=0):
    rows = PopularItem.objects.filter(days=days).order_by("-score", "object_int")
    return [(row.key, row.fans) for row in rows]


def everything_listed():
    lists = [*stored(Post).values(), *stored(Post, ListKind.RECOMMENDED).values()]
    return {key for entries in [*lists, popular()] for key, _ in entries}


@pytest.mark.parametrize("name", SCORINGS)
def test_stored_lists_equal_brute_force(declare, make, name, monkeypatch):
    monkeypatch.setattr(behaviour, "ROWS_PER_QUERY", 25)
    rng, model, scoring = random.Random(f"{make.__name__}{name}"), make._meta.model, SCORINGS[name]
    partition_by = ["language"] if model is Post else []
    declare(model, scoring=scoring, stored=5, partition_by=partition_by)
    items = [
        make(published=rng.random() < 0.9, **{key: rng.choice("aab") for key in partition_by})
        for _ in range(30)
    ]
    bulk_tag((item, tag) for item in items for tag in rng.sample("abcdefghijklmnop", 2))
    favourites, dismissals = {}, {}
    for user in UserFactory.create_batch(20):
        dismissed, *liked = rng.sample(items, rng.randint(1, 9))
        dated = list(zip(liked, sorted(rng.sample(range(-900, 0), len(liked))), strict=True))
        bulk_favourite((user, item, ago(-day)) for item, day in rng.sample(dated, len(dated)))
        dismiss(user, dismissed)
        favourites[user.pk] = [(item.pk, day) for item, day in dated if item.published]
        dismissals[user.pk] = {dismissed.pk}

    recompute(model._meta.label, threads=rng.choice([1, 3]))

    partition_of = {item.pk: getattr(item, "language", "") for item in items if item.published}
    similar, recommended = reference_users.for_users(
        favourites, dismissals, partition_of, stored(model), scoring, 5
    )
    assert any(recommended.values())
    reference.assert_same(stored(model, ListKind.SIMILAR_USERS), similar)
    reference.assert_same(stored(model, ListKind.RECOMMENDED), recommended)


@pytest.mark.parametrize("changed", [False, True])
def test_fans_count_once_there_are_three(changed):
    posts = PostFactory.create_batch(3)
    users = [*fans(2, *posts), *fans(1, posts[0])]
    recompute()
    assert everything_listed() == {posts[0].pk}
    assert not any(stored(Post).values())
    (third,) = fans(1, posts[1])
    recompute(changed=changed)
    assert everything_listed() == {posts[0].pk, posts[1].pk}
    assert listed(users[2]) == [posts[1].pk]
    unfavourite(third, posts[1])
    recompute(changed=changed)
    assert everything_listed() == {posts[0].pk}


def test_a_lone_fans_favourites_drive_likeness_and_make_no_one_similar():
    first, second, third = posts = PostFactory.create_batch(3)
    bulk_tag((post, "bread") for post in posts)
    reader, _ = fans(2, first, second)
    recompute()
    assert listed(reader) == [third.pk]
    assert listed(reader, ListKind.SIMILAR_USERS) == []


@pytest.mark.parametrize("changed", [False, True])
def test_inactive_users_never_count(changed):
    advert, real = PostFactory.create_batch(2)
    spammers, readers = fans(10, advert, real), fans(3, real)
    recompute()
    assert listed(readers[0]) == listed(real, ListKind.RELATED) == [advert.pk]
    User.objects.filter(pk__in=[user.pk for user in spammers]).update(is_active=False)
    recompute(changed=changed)
    assert everything_listed() == {real.pk}
    assert popular() == [(real.pk, 3)]
    assert listed(readers[0], ListKind.SIMILAR_USERS) == [user.pk for user in readers[1:]]


def test_is_active_may_be_a_property(declare, monkeypatch):
    users = [*fans(2, PostFactory(), last_name="banned"), *fans(1, PostFactory())]
    UserFactory(last_name="banned")
    columns = [field for field in User._meta.concrete_fields if field.name != "is_active"]
    monkeypatch.setattr(User._meta, "concrete_fields", tuple(columns))
    monkeypatch.setattr(User, "is_active", property(lambda user: user.last_name != "banned"))
    assert inactive_users(declare(Post)) == [user.pk for user in users[:2]]


def test_reasons_do_not_count_inactive_users():
    first, second = PostFactory.create_batch(2)
    fans(3, first, second)
    fans(2, first, second, is_active=False)
    recompute()
    assert str(explain(first, second)) == "3 readers favourited both."


@pytest.mark.parametrize("features", [[Tags()], [Fans()], [Tags(), Fans()]], ids=repr)
def test_todays_taste_comes_before_that_of_six_years_ago(declare, features):
    declare(Post, features=features)
    cycling, baking = PostFactory.create_batch(6), PostFactory.create_batch(6)
    bulk_tag([*((post, "cycling") for post in cycling), *((post, "baking") for post in baking)])
    fans(6, *cycling)
    fans(3, *baking)
    (reader,) = fans(1, *baking[:4])
    bulk_favourite((reader, post, ago(6 * 365)) for post in cycling[:4])
    recompute()
    assert listed(reader) == [post.pk for post in baking[4:] + cycling[4:]]


def test_evidence_is_the_newest_favourites(make):
    model, items, user = make._meta.model, make.create_batch(3), UserFactory()
    bulk_favourite([(user, items[0], ago(1)), (user, items[1], ago(9))])

    def evidence():
        recompute(model._meta.label, changed=True)
        row = StoredList.objects.get(kind=ListKind.RECOMMENDED)
        return list(key_kind(model).unpack(bytes(row.evidence)))

    assert evidence() == [items[0].pk, items[1].pk]
    favourite(user, items[2])
    assert evidence() == [items[2].pk, items[0].pk, items[1].pk]


def test_variants_pool_their_fans_and_are_listed_once(declare):
    declare(Post, same_as="title")
    variants, other = PostFactory.create_batch(3, title="shirt"), PostFactory(title="hat")
    buyers = [fans(1, variant, other)[0] for variant in variants]
    (reader,) = fans(1, other)
    recompute()
    assert listed(reader) == listed(other, ListKind.RELATED) == [variants[2].pk]
    assert [listed(buyer) for buyer in buyers] == [[], [], []]
    assert popular() == [(other.pk, 4), (variants[0].pk, 3)]


def test_translations_pool_their_fans_and_are_listed_in_the_readers_language(declare):
    declare(Post, same_as="title", partition_by=["language"], features=[Tags()])
    english, german = ([PostFactory(title=t, language=code) for t in "ab"] for code in ("en", "de"))
    fans(3, *english)
    (reader,) = fans(1, german[0])
    recompute()
    assert listed(reader) == [german[1].pk]
    assert popular() == [
        (english[0].pk, 4),
        (german[0].pk, 4),
        (english[1].pk, 3),
        (german[1].pk, 3),
    ]


def test_popular_items_by_window_and_faded():
    old, new, mixed = PostFactory.create_batch(3)
    fans(5, old, days=800)
    fans(3, new, days=5)
    fans(2, mixed)
    fans(2, mixed, days=20)
    recompute()
    assert popular() == [(mixed.pk, 4), (new.pk, 3), (old.pk, 5)]
    assert (popular(3), popular(7)) == ([], [(new.pk, 3)])
    assert popular(30) == [(mixed.pk, 4), (new.pk, 3)]
    assert PopularItem.objects.get(days=30, fans=4).backed_at == ago(20)
    before = set(PopularItem.objects.values_list("pk"))
    recompute()
    assert set(PopularItem.objects.values_list("pk")) == before


def test_windows_with_the_same_counts_are_stored_once():
    first, second = PostFactory.create_batch(2)
    fans(3, first, days=5)
    fans(4, second, days=100)
    recompute()
    assert set(PopularItem.objects.values_list("days", flat=True)) == {0, 7, 365}
    for spans, expected in [((3, 4), []), ((7, 14, 99), [first]), ((101, 365), [second, first])]:
        for days in spans:
            assert popular_items(Post, days) == expected, days


def test_popular_items_stay_whole_while_a_window_comes_and_goes(monkeypatch):
    posts, seen, insert = PostFactory.create_batch(4), [], popular_table.insert_rows
    fans(3, *posts, days=5)
    recompute()

    def watched(*arguments, **keywords):
        insert(*arguments, **keywords)
        seen.append(len(popular_items(Post, 30)))

    monkeypatch.setattr(popular_table, "ROWS_PER_WRITE", 1)
    monkeypatch.setattr(popular_table, "insert_rows", watched)
    (early,) = fans(1, posts[0], days=20)
    recompute()
    assert len(popular(30)) == len(posts)
    early.delete()
    recompute()
    assert (popular(30), set(seen)) == ([], {len(posts)})


def estimates(declare, **constants):
    recommender = declare(Post, features=[Tags()], scoring=Scoring(**constants))
    recompute("testapp.Post")
    return RunResult.objects.get(pk=recommender.list_id).estimates


def test_scarce_data_keeps_the_defaults_and_declared_constants_win(declare):
    fans(10, *PostFactory.create_batch(3))
    defaults = {"history_fading": 0.6, "half_life": 365, "popularity_prior": 0, "measured": []}
    assert estimates(declare) == defaults
    declared = estimates(declare, half_life=inf, popularity_prior=2)
    assert declared == defaults | {"half_life": None, "popularity_prior": 2}


def test_passing_fashions_give_a_short_half_life_and_the_same_lists_again(declare):
    rng, posts = random.Random(0), PostFactory.create_batch(33)
    staples, last_season, this_season = posts[:3], posts[3:28], posts[28:]
    for user in fans(100, *staples, days=101):
        bulk_favourite((user, post, ago(100)) for post in rng.sample(last_season, 10))
    fans(4, *this_season, *staples, days=3)
    for user in fans(100, *staples, days=2):
        bulk_favourite((user, post, NOW) for post in rng.sample(this_season, 4))
    assert estimates(declare)["half_life"] < 365
    before = everything_stored(Post)
    recompute("testapp.Post")
    assert written() == 0
    StoredList.objects.all().delete()
    for shard in "1/2", "2/2":
        recompute("testapp.Post", "--shard", shard)
    assert everything_stored(Post) == before


@pytest.mark.parametrize("has_tastes", [False, True])
def test_popularity_counts_only_where_it_predicts(declare, has_tastes):
    rng, posts = random.Random(0), PostFactory.create_batch(200)
    bulk_tag((post, f"t{n // 10}") for n, post in enumerate(posts))
    for user in UserFactory.create_batch(100):
        if has_tastes:
            chosen = rng.sample(posts[(start := rng.randrange(0, 200, 10)) : start + 10], 3)
        else:
            chosen = [rng.choice(posts), rng.choice(posts[::10])]
        bulk_favourite((user, post, ago(3 - n)) for n, post in enumerate(chosen))
    assert (estimates(declare)["popularity_prior"] == 0) is has_tastes


def test_a_table_with_sparse_keys_is_read_whole(declare, monkeypatch):
    monkeypatch.setattr(behaviour, "ROWS_PER_QUERY", 2)
    declare(Post, favourites="likes__user")
    post, users = PostFactory(), UserFactory.create_batch(7)
    Like.objects.bulk_create(Like(pk=9**n, post=post, user=user) for n, user in enumerate(users))
    recompute()
    assert popular() == [(post.pk, 7)]

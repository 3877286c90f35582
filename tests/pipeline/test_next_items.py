import random
from dataclasses import replace
from datetime import timedelta
from itertools import accumulate

import pytest
from django.contrib.auth.models import User
from django.db.models import Q
from django.utils import timezone, translation
from django.utils.translation import gettext_lazy

from django_jaccard_rec.db.keys import key_kind
from django_jaccard_rec.features import Fans, Tags, Together, Visits
from django_jaccard_rec.models import ListKind, PopularItem, RunResult, StoredList
from django_jaccard_rec.models.list_format import decode
from django_jaccard_rec.pipeline.data import behaviour
from django_jaccard_rec.recommenders import PlainRecommender, Scoring
from django_jaccard_rec.shortcuts import bulk_tag, bulk_visit, explain
from tests import reference_users
from tests.factories import PostFactory, UserFactory
from tests.pipeline.helpers import recompute, stored, written
from tests.testapp.models import Like, Line, Order, Post
from tests.tracking.conftest import track  # noqa: F401

pytestmark = pytest.mark.django_db

NOW = timezone.now().replace(microsecond=0)
FIXED = Scoring(order_matters=True, history_fading=0.6, min_score=0)
SCORINGS = {
    "default": FIXED,
    "any order": replace(FIXED, order_matters=False),
    "capped": replace(FIXED, max_fans=3, max_group_size=4, min_people=6, min_score=0.3),
}
BOUGHT = Together(
    "lines__order", time="lines__order__placed_at", where=~Q(lines__order__status="x")
)


def visit(*visits, times=1):
    views = [(f"{random.random()}", items) for items in visits * times]
    bulk_visit((name, item, NOW) for name, items in views for item in items)


def order(*posts, times=1, **attributes):
    for _ in range(times):
        placed = Order.objects.create(**{"placed_at": NOW, **attributes})
        for post in posts:
            Line.objects.create(order=placed, post=post)
    return placed


def listed(post):
    return [key for key, _ in stored(Post)[post.pk]]


@pytest.mark.parametrize("name", SCORINGS)
def test_stored_lists_equal_brute_force(declare, make, name, monkeypatch):
    monkeypatch.setattr(behaviour, "ROWS_PER_QUERY", 50)
    rng, model, scoring = random.Random(f"{make.__name__}{name}"), make._meta.model, SCORINGS[name]
    partition_by = ["language"] if model is Post else []
    items = [
        make(published=rng.random() < 0.9, **{key: rng.choice("aab") for key in partition_by})
        for _ in range(30)
    ]
    bulk_tag((item, tag) for item in items for tag in rng.sample("abcdefghij", 2))
    groups, views = [], []
    for number in range(40):
        seen = [
            (item, 20 * number + n)
            for n, item in enumerate(rng.choices(items, k=rng.randint(1, 14)))
        ]
        views += [(f"v{number}", item, NOW + timedelta(seconds=at - 999)) for item, at in seen]
        groups.append(list({item.pk: at for item, at in seen if item.published}.items()))
    bulk_visit(rng.sample(views, len(views)))
    common = {"partition_by": partition_by, "features": [Tags(weight=2), Visits()]}
    everything = replace(scoring, min_score=0)
    declare(model, **common | {"features": [Tags(weight=2)], "stored": 30, "scoring": everything})
    recompute(model._meta.label)
    content = stored(model)
    declare(model, **common, stored=5, scoring=scoring)

    recompute(model._meta.label, threads=rng.choice([1, 3]))

    partition_of = {item.pk: getattr(item, "language", "") for item in items if item.published}
    following, support = reference_users.next_items(groups, partition_of, scoring)
    assert any(following.values())
    for row in StoredList.objects.filter(kind=ListKind.RELATED):
        owner = key_kind(model).parse(row.owner)
        entries = decode(key_kind(model), row.entry_keys, row.entry_scores)
        whole, by_content = (
            reference_users.blended(dict(content[owner]), each, support[owner], 1 / 2, scoring)
            for each in (following[owner], {})
        )
        least = reference_users.blended({0: scoring.min_score}, {}, support[owner], 1 / 2, scoring)
        best = sorted((s for s in whole.values() if s >= least[0]), reverse=True)[:5]
        assert list(entries.scores) == pytest.approx(best, rel=1e-5)
        for place, key in enumerate(entries.keys):
            parts = [by_content.get(key, 0), whole[key] - by_content.get(key, 0)]
            assert entries.parts(place) == pytest.approx(parts, abs=1e-4)
    recompute(model._meta.label)
    assert written() == 0


def test_what_comes_next_scores_higher_than_what_came_before(declare):
    declare(Post, features=[Visits()])
    first, second, third = PostFactory.create_batch(3)
    visit([first, second, third], times=3)
    recompute()
    assert listed(second) == [third.pk, first.pk]
    assert str(explain(second, third)) == "Viewed together in at least 3 visits."


def test_visits_count_once_three_have_the_item(declare):
    declare(Post, features=[Fans(), Visits()])
    real, other, advert = PostFactory.create_batch(3)
    visit([real, other], times=3)
    visit([real, advert] * 50, times=2)
    recompute()
    assert (listed(real), listed(advert)) == ([other.pk], [])
    assert {(row.key, row.fans) for row in PopularItem.objects.all()} == {
        (real.pk, 5),
        (other.pk, 3),
    }


def test_repeats_and_length_give_a_visit_no_more_weight(declare):
    declare(Post, features=[Visits()])
    real, other, advert, *rest = PostFactory.create_batch(30)
    visit([real, other], times=3)
    visit([real, advert] * 50 + rest, times=3)
    recompute()
    assert listed(real)[0] == other.pk


def test_no_visits_leave_the_scores_of_content_as_they_are(declare):
    bulk_tag((post, "bread") for post in PostFactory.create_batch(3))
    declare(Post, features=[Tags()])
    recompute()
    alone = stored(Post)
    declare(Post, features=[Tags(), Visits()])
    recompute()
    assert stored(Post) == alone


def test_plain_compares_visits_as_sets(declare):
    declare(Post, PlainRecommender, features=[Visits()])
    a, b, c = PostFactory.create_batch(3)
    visit([a, b], [a, b, c], [a])
    recompute()
    assert stored(Post)[a.pk] == [(b.pk, 2 / 3), (c.pk, 1 / 3)]


def test_variants_pool_their_visits_and_are_listed_once(declare):
    declare(Post, features=[Tags(), Visits()], same_as="title")
    variants, hat = PostFactory.create_batch(3, title="shirt"), PostFactory(title="hat")
    bulk_tag([(hat, "red"), (variants[2], "red")])
    visit(*([hat, variant] for variant in variants), variants)
    recompute()
    assert listed(hat) == [variants[2].pk]
    assert [listed(variant) for variant in variants] == [[hat.pk]] * 3


def test_translations_pool_their_visits_within_each_language(declare):
    declare(Post, features=[Visits()], same_as="title", partition_by=["language"])
    english, german = ([PostFactory(title=t, language=code) for t in "ab"] for code in ("en", "de"))
    visit([*english, PostFactory(title="c")], times=3)
    recompute()
    assert listed(german[0]) == [german[1].pk]


@pytest.mark.parametrize("changed", [False, True])
def test_orders_count_with_guests_and_without_cancelled_ones(track, changed):  # noqa: F811
    track(Post, features=[BOUGHT])
    tea, pot, returned = PostFactory.create_batch(3)
    order(tea, pot, times=2)
    order(tea, returned, times=3, status="x")
    recompute()
    assert listed(tea) == []
    third = order(tea, pot, user=UserFactory())
    recompute(changed=changed)
    assert listed(tea) == [pot.pk]
    assert str(explain(tea, pot)) == "Chosen together 3 times."
    third.status = "x"
    third.save()
    recompute(changed=changed)
    assert listed(tea) == []


@pytest.mark.parametrize("changed", [False, True])
@pytest.mark.parametrize(
    "feature", [BOUGHT, Together("lines__order", "authors")], ids=["one", "two"]
)
def test_one_customers_orders_are_one_person(track, feature, changed):  # noqa: F811
    track(Post, features=[feature])
    (tea, pot), (regular, other) = PostFactory.create_batch(2), UserFactory.create_batch(2)
    order(tea, pot, times=4, user=regular)
    order(tea), order(pot)
    recompute()
    assert (listed(tea), PopularItem.objects.count()) == ([], 0)
    order(tea, pot, user=other)
    recompute(changed=changed)
    assert listed(tea) == [pot.pk]
    assert {row.fans for row in PopularItem.objects.all()} == {3}
    assert "together" not in str(explain(tea, pot))
    order(tea, pot)
    assert str(explain(tea, pot)) == "Chosen together 6 times."
    User.objects.update(is_active=False)
    recompute(changed=changed)
    assert listed(tea) == []


def test_several_paths_pool_and_equal_keys_of_two_models_differ(declare):
    declare(Post, features=[Together("lines__order", "likes__user", "authors", verb="picked")])
    tea, pot = PostFactory.create_batch(2)
    first, second = UserFactory.create_batch(2)
    order(tea, pot, pk=first.pk)
    for post in tea, pot:
        Like.objects.create(post=post, user=first)
        post.authors.add(first)
    recompute()
    assert listed(tea) == []
    tea.authors.add(second)
    Like.objects.create(post=pot, user=second)
    recompute()
    assert str(explain(tea, pot)) == "Picked together 3 times."


def test_a_bare_value_names_a_group(declare):
    declare(Post, features=[Together("lines__order__status")])
    tea, pot = PostFactory.create_batch(2)
    for name in "é", "a,b", "":
        order(tea, status=name), order(pot, status=name)
    recompute()
    assert listed(tea) == [pot.pk]


def test_purchases_are_favourites_with_their_own_verb_and_times(declare):
    bought = Together("lines__order__user", time=BOUGHT.time, where=BOUGHT.where, verb="bought")
    declare(Post, features=[Fans()], favourites=bought)
    tea, old, new, returned = PostFactory.create_batch(4)
    for user in UserFactory.create_batch(3):
        order(tea, new, user=user)
        order(old, user=user, placed_at=NOW - timedelta(days=900))
        order(returned, user=user, status="x")
    order(tea, user=(reader := UserFactory()))
    recompute()
    assert [key for key, _ in stored(Post, ListKind.RECOMMENDED)[reader.pk]] == [new.pk, old.pk]
    assert str(explain(tea, new)) == "3 people bought both."


def onwards(rng):
    return accumulate((rng.randint(1, 14) for _ in range(9)), initial=rng.randrange(150))


def around_a_topic(rng):
    first = rng.randrange(0, 150, 25)
    return rng.sample([*rng.sample(range(first, first + 25), 8), *rng.sample(range(150), 6)], 14)


def first_tells_last(rng):
    first = rng.randrange(60)
    return [first, *range(139, 150), first + 60]


@pytest.mark.parametrize(
    ("path", "name", "values"),
    [
        (onwards, "history_fading", {0.4, 0.6}),
        (onwards, "order_matters", {True}),
        (around_a_topic, "history_fading", {0.8, 1}),
        (first_tells_last, "order_matters", {False}),
    ],
)
def test_fading_and_order_are_estimated(declare, path, name, values):
    recommender = declare(Post, features=[Visits()])
    rng, posts = random.Random(0), PostFactory.create_batch(150)
    visit(*([posts[at % 150] for at in path(rng)] for _ in range(300)))
    recompute("testapp.Post")
    found = RunResult.objects.get(pk=recommender.list_id).estimates
    assert name in found["measured"]
    assert found[name] in values


@pytest.mark.parametrize(
    ("feature", "hint"),
    [
        (Together(), "one for each path"),
        (Together("lines__order", where={"status": "paid"}), "where= a Q"),
        (Together("lines__order", time=[BOUGHT.time, None]), "one for each path"),
        (Together("lines__ordr"), "Choices are"),
        (Together("lines__order", time="lines__placed"), "Choices are"),
        (Together("lines__order", time="title"), "not a date"),
        (Together("lines__order", where=Q(status="paid")), "Cannot resolve"),
        (Together("lines__order", "authors", time=BOUGHT.time), "as lists"),
    ],
)
def test_mistaken_declarations_are_explained(feature, hint):
    ((number, _, found),) = feature.problems(Post)
    assert number == 4
    assert hint in found


def test_a_translated_verb_does_not_change_the_fingerprint():
    feature = Together("lines__order", verb=gettext_lazy("yes"))
    with translation.override("de"):
        german = feature.fingerprint()
    assert german == feature.fingerprint() != BOUGHT.fingerprint()
    assert not [*feature.problems(Post), *BOUGHT.problems(Post)]

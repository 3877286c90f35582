import json
import random
from datetime import timedelta
from io import StringIO

import numpy as np
import pytest
from django.core.management import CommandError, call_command
from django.db import connection
from django.test.utils import CaptureQueriesContext
from django.utils import timezone

from django_jaccard_rec.engine.holdout import Split
from django_jaccard_rec.engine.sets import Sets
from django_jaccard_rec.features import Fans, Tags, Together, Values, Visits
from django_jaccard_rec.models import Favourite
from django_jaccard_rec.pipeline.evaluation.metrics import measure
from django_jaccard_rec.recommenders import Scoring
from django_jaccard_rec.shortcuts import bulk_favourite, bulk_tag, bulk_visit, pin
from tests.factories import PostFactory, UserFactory
from tests.testapp.models import Like, Line, Order, Post

pytestmark = pytest.mark.django_db


def evaluate(*arguments, label="testapp.Post"):
    out = StringIO()
    call_command("evaluate_recommendations", label, *arguments, stdout=out)
    return out.getvalue()


def report(*arguments, label="testapp.Post"):
    return json.loads(evaluate("--json", *arguments, label=label))[label]


def tastes(group_size):
    """120 posts in groups; each of 80 users likes ten posts of one group."""
    rng, posts = random.Random(0), PostFactory.create_batch(120)
    groups = [posts[at : at + group_size] for at in range(0, 120, group_size)]
    users = UserFactory.create_batch(80)
    return [(user, post) for user in users for post in rng.sample(rng.choice(groups), 10)]


def test_metrics_of_a_known_case():
    held_back = Sets.from_pairs(np.array([0, 0, 1]), np.array([1, 2, 3]), 2)
    lists, fans = np.array([[0, 1], [0, -1]]), np.array([4, 1, 3, 2])
    metrics = measure(lists, Split(None, Sets.empty(2), held_back, None), np.arange(4), fans)
    second = 1 / np.log2(3)
    assert metrics.recall == 0.25
    assert metrics.ndcg == pytest.approx(second / (1 + second) / 2)
    assert (metrics.coverage, metrics.popularity_bias) == (0.5, 1.5)


def test_real_tastes_beat_popularity_and_nothing_is_written():
    bulk_favourite(tastes(20))
    with CaptureQueriesContext(connection) as queries:
        found = report("--count", "10")
    assert all(query["sql"].startswith("SELECT") for query in queries)
    assert (found["users"], found["held_back"]) == (80, 160)
    assert (
        found["results"]["yours"]["recall"] > 0.7 > 0.3 > found["results"]["most popular"]["recall"]
    )
    assert all(name in evaluate() for name in ("recall@20", "PlainRecommender", "most popular"))


@pytest.mark.parametrize("feature", [Fans(), Values("likes__user")], ids=repr)
def test_held_back_favourites_reach_no_feature(declare, feature):
    declare(Post, features=[feature], favourites="likes__user", scoring=Scoring(likeness=100))
    Like.objects.bulk_create(Like(user=user, post=post) for user, post in tastes(120))
    # Favourites drawn at random can be predicted only by chance, 10 in 112, or through a leak.
    assert report("--count", "10")["results"]["yours"]["recall"] < 0.17


def test_the_newest_are_held_back():
    pairs = tastes(20)
    bulk_favourite(pairs)
    latecomers = PostFactory.create_batch(2)
    bulk_favourite((user, post) for user, _ in pairs[::10] for post in latecomers)
    late = Favourite.objects.filter(object_int__in=[post.pk for post in latecomers])
    late.update(created=timezone.now() + timedelta(days=1))
    assert report()["results"]["yours"]["recall"] == 0
    assert report("--split", "random")["results"]["yours"]["recall"] > 0.7


def test_the_seed_decides_a_random_split():
    bulk_favourite(tastes(20))
    first, again, other = (report("--split", "random", "--seed", seed) for seed in "112")
    assert first == again != other


def test_tuning_mends_bad_constants_and_prints_a_line_that_runs(declare):
    bulk_favourite(tastes(20))
    declare(Post, scoring=Scoring(neighbours=1, likeness=0))
    pasted = {}
    exec("\n".join(line.strip() for line in evaluate("--tune").splitlines()[-2:]), pasted)
    before = report()["results"]["yours"]["ndcg"]
    declare(Post, scoring=pasted["scoring"])
    assert report()["results"]["yours"]["ndcg"] > before


@pytest.mark.parametrize("count", [0, 30])
def test_too_little_data_is_said_in_place_of_figures(count):
    bulk_favourite(tastes(20)[:count])
    assert "too little data" in evaluate("--tune")
    assert report()["results"] == {}


def test_newest_needs_times(declare):
    declare(Post, favourites="likes__user")
    with pytest.raises(CommandError, match="Use --split random"):
        evaluate("--split", "newest")


@pytest.mark.parametrize(
    "arguments", ["--count 1 --share 0.001", f"--count 1000 --share 0.999 --seed {2**70}"]
)
def test_extreme_options_with_partitions(declare, arguments):
    declare(Post, partition_by=["language", "category"])
    pairs = tastes(20)
    Post.objects.filter(pk__in=[post.pk for _, post in pairs[:15]]).update(language="de")
    bulk_favourite(pairs)
    bulk_favourite((user, post) for user in UserFactory.create_batch(30) for _, post in pairs[:2])
    results = report(*arguments.split())["results"]
    assert len(results) == 3
    assert all(0 <= each[name] <= 1 for each in results.values() for name in ("recall", "ndcg"))


def test_next_items_beat_popularity_and_named_lists_are_measured(declare):
    declare(Post, name="next", features=[Visits()])
    rng, posts = random.Random(0), PostFactory.create_batch(100)
    starts = (rng.randrange(96) for _ in range(400))
    bulk_visit((f"v{n}", post, None) for n, at in enumerate(starts) for post in posts[at : at + 4])
    found = report("--count", "3", label="testapp.Post:next")["next_item"][repr(Visits())]
    assert found["cases"] == 240
    recalls = {name: each["recall"] for name, each in found["results"].items()}
    assert recalls["yours"] > 0.9 > 0.1 > recalls["most popular"]
    text = evaluate(label="testapp.Post:next")
    assert "240 next items" in text
    assert "favourites" not in text


def test_held_back_orders_reach_no_feature(declare):
    features = [Together("lines__order"), Values("lines__order", weight=100)]
    declare(Post, features=features)
    rng, posts = random.Random(0), PostFactory.create_batch(200)
    orders = [Order.objects.create() for _ in range(200)]
    Line.objects.bulk_create(Line(order=o, post=p) for o in orders for p in rng.sample(posts, 4))
    (found,) = report("--count", "10")["next_item"].values()
    assert found["left_out"] == [repr(features[1])]
    assert found["results"]["yours"]["recall"] < 0.15


def linked_pairs():
    """Each pair shares a word. Two tags draw each of its posts to others."""
    posts = [PostFactory(title=f"word{n // 2}") for n in range(240)]
    bulk_tag((post, f"{tag}{n % 120}") for n, post in enumerate(posts) for tag in "ab")
    return zip(posts[::2], posts[1::2], strict=True)


@pytest.mark.parametrize("option", ["--pins", "--links=citations__target"])
def test_related_lists_are_measured_and_tuned_against_links(declare, option):
    features = [Tags(weight=0.25), Values("title"), Values("citations__target__title")]
    declare(Post, features=features, scoring=Scoring(tag_boost=4))
    for first, second in linked_pairs():
        pin(first, second) if option == "--pins" else first.citations.create(target=second)
    found = report(option, "--count", "1")["links"]
    assert (found["cases"], found["results"]["yours"]["recall"]) == (240, 0)
    assert found["left_out"] == ([] if option == "--pins" else [repr(features[2])])
    tuned = report(option, "--count", "1", "--tune")["links"]
    assert (tuned["cases"], tuned["results"]["tuned"]["recall"]) == (120, 1)


@pytest.mark.parametrize("path", ["category", "title", "link"])
def test_links_must_lead_to_items(path):
    with pytest.raises(CommandError, match="does not lead from one"):
        evaluate("--links", path)


def test_a_few_links_beside_unlinked_items_are_too_little_data():
    first, second, _ = PostFactory.create_batch(3)
    first.citations.create(target=second)
    assert "too little data" in evaluate("--links=citations__target")


def test_no_links_are_too_little_data():
    assert "too little data" in evaluate("--pins", "--tune")

import random

import pytest
from django.template import Context, Template
from django.test import RequestFactory

from django_jaccard_rec.features import Fans, Tags, Values, Words
from django_jaccard_rec.models import ListKind
from django_jaccard_rec.recommenders import PlainRecommender, Recommender, Scoring
from django_jaccard_rec.scoring import TEXTBOOK
from django_jaccard_rec.shortcuts import (
    bulk_favourite,
    bulk_tag,
    explain,
    related_items,
    score_unsaved,
    similar_users,
)
from tests import reference
from tests.factories import EVERY_KIND_OF_KEY, BookFactory, PostFactory, ProductFactory, UserFactory
from tests.pipeline.helpers import recompute, stored
from tests.reference_terms import invert
from tests.testapp.models import Book, Category, Like, Post, Product

pytestmark = pytest.mark.django_db

BOOKS = {
    "Programming in Ruby is fun": 1 / 2,
    "Programming languages of the future": 1 / 6,
    "Is Ruby better than Python": 1 / 6,
    "Could Ruby save the day": 1 / 7,
    "Finding the best language for the job": 1 / 8,
    "Python to the moon": 0,
    "Python will rock your world": 0,
}
EXPECTED_BOOKS = [(title, score) for title, score in BOOKS.items() if score]


@pytest.fixture
def books(declare):
    declare(Book, PlainRecommender, features=[Words("title", language=None, min_length=3)])
    return [BookFactory(title=title) for title in BOOKS]


def rendered(tag, **context):
    loop = "{% for x in found %}{{ x.title }}={{ x.rec_score|stringformat:'r' }};{% endfor %}"
    text = Template("{% load jaccard_rec %}" + tag + loop).render(Context(context))
    return [(pair.split("=")[0], float(pair.split("=")[1])) for pair in text.split(";")[:-1]]


def test_worked_example_of_books(books):
    query = BookFactory(title="Ruby programming language")
    recompute()
    assert rendered("{% related_items book count=9 as found %}", book=query) == EXPECTED_BOOKS


def test_worked_example_with_an_unsaved_book(books):
    found = score_unsaved(Book(title="Ruby programming language"), count=9)
    assert [(book.title, book.rec_score) for book in found] == EXPECTED_BOOKS


def test_worked_example_of_users(declare):
    declare(Post, PlainRecommender)
    posts = {n: PostFactory(title=str(n)) for n in range(1, 7)}
    a, b, c, d = UserFactory.create_batch(4)
    tastes = {a: (1, 2, 3), b: (1, 2, 4), c: (3, 4, 5), d: (5, 6)}
    bulk_favourite((user, posts[n]) for user, numbers in tastes.items() for n in numbers)
    recompute()
    assert [(user, user.rec_score) for user in similar_users(a, Post)] == [(b, 1 / 2), (c, 1 / 5)]
    request = RequestFactory().get("/")
    request.user = a
    tag = '{% recommended_items "testapp.Post" as found %}'
    assert rendered(tag, request=request) == [("4", 0.35), ("5", 0.1)]


SCORINGS = {
    "plain": TEXTBOOK,
    "default": Scoring(),
    "capped": Scoring(common_above=2, max_common_terms=1, term_budget=1, long_text=1, max_words=3),
}


@pytest.mark.parametrize("threads", [1, 3])
@pytest.mark.parametrize("name", SCORINGS)
@pytest.mark.parametrize("factory", EVERY_KIND_OF_KEY)
def test_stored_lists_equal_brute_force(declare, factory, name, threads):
    rng, model = random.Random(f"{factory.__name__}{name}{threads}"), factory._meta.model
    partitioned = model is Post
    features = [Tags(), Words("title", language=None, weight=0.5), Fans()]
    partition_by = ["language"] if partitioned else []
    declare(model, features=features, scoring=SCORINGS[name], stored=5, partition_by=partition_by)

    def some(choices, most):
        return set(rng.sample(choices, rng.randint(0, most)))

    items = [
        factory(
            title=" ".join(rng.choices(["aa", "bb", "cc", "dd", "ee", "ff"], k=rng.randint(0, 5))),
            published=rng.random() < 0.9,
            **({"language": rng.choice(["en", "en", "de"])} if partitioned else {}),
        )
        for _ in range(30)
    ]
    tags = {item: some("abcdefghijklmnop", 3) for item in items}
    favourites = {user: some(items, 7) for user in UserFactory.create_batch(14)}
    bulk_tag((item, name) for item, names in tags.items() for name in names)
    bulk_favourite((user, item) for user, liked in favourites.items() for item in liked)

    recompute(model._meta.label, threads=threads)

    public = [item for item in items if item.published]
    partition_of = {item.pk: getattr(item, "language", "") for item in public}
    scoring, fans = SCORINGS[name], invert(favourites)
    fans = {item.pk: fans[item] for item in public if len(fans.get(item, ())) >= scoring.min_people}
    terms = [
        (1, {item.pk: tags[item] for item in public}, scoring.tag_boost),
        (0.5, {item.pk: item.title.split() for item in public}),
        (1, fans, scoring.fan_boost),
    ]
    assert fans
    assert stored(model) == reference.related(terms, partition_of, scoring, 5)


def test_an_unsaved_object_scores_as_it_would_saved(declare):
    features = [Tags(), Words("title"), Values("category", "category__title"), Fans()]
    declare(Post, features=features, partition_by=["language"])
    category = Category.objects.create(title="Food")
    for title, tag, language in [("Rye", "a", "en"), ("Rye loaf", "b", "en"), ("Rye", "a", "de")]:
        PostFactory(title=title, category=category, language=language).tags.add(tag)
    post = Post(title="A rye loaf", category=category)
    before = [(p, p.rec_score) for p in score_unsaved(post, tags=["A", "new"])]
    post.save()
    post.tags.add("A", "new")
    recompute()
    assert len(before) == 2
    assert before == [(p, p.rec_score) for p in related_items(post)]


def test_values_ignore_case_spacing_and_blanks(declare):
    declare(Post, PlainRecommender, features=[Values("body")])
    red, shouted, blank, _ = (PostFactory(body=body) for body in ["red", " RED ", "", " "])
    recompute()
    assert (stored(Post)[red.pk], stored(Post)[blank.pk]) == ([(shouted.pk, 1.0)], [])


def test_the_sites_own_likes_serve_as_favourites(declare):
    declare(Post, PlainRecommender, favourites="likes__user")
    (a, b), (one, two) = UserFactory.create_batch(2), PostFactory.create_batch(2)
    for user, post in [(a, one), (a, one), (b, one), (b, two)]:
        Like.objects.create(user=user, post=post)
    recompute()
    assert stored(Post, ListKind.RECOMMENDED) == {a.pk: [(two.pk, 0.5)], b.pk: []}
    assert stored(Post)[one.pk] == [(two.pk, 0.5)]


def test_across_models_only_features_of_both_count(declare):
    declare(Post, PlainRecommender, features=[Values("language"), Tags()], relates_to=[Product])
    post, twin, product, hidden = PostFactory(), PostFactory(), *ProductFactory.create_batch(2)
    for item in (post, twin, hidden):
        item.tags.add("tea", "green")
    product.tags.add("tea")
    Product.objects.filter(pk=hidden.pk).update(published=False)
    recompute()
    assert stored(Post, target=Product)[post.pk] == [(product.pk, 0.5)]

    declare(Post, PlainRecommender)
    recompute()
    assert stored(Post, target=Product) == {}


def test_a_long_body_does_not_drown_the_tags(declare):
    declare(Post, Recommender, features=[Tags(), Words("body")])
    rng = random.Random(0)
    vocabulary, odds = (
        [f"word{n}" for n in range(20_000)],
        [1 / (n + 1) ** 0.5 for n in range(20_000)],
    )
    posts = [PostFactory(body=" ".join(rng.choices(vocabulary, odds, k=5000))) for _ in range(40)]
    bulk_tag((post, f"{name} {n // 2}") for n, post in enumerate(posts) for name in "ab")
    recompute()
    assert [stored(Post)[post.pk][0][0] for post in posts[::2]] == [post.pk for post in posts[1::2]]
    tags, words = explain(posts[0], posts[1]).parts
    assert tags.score > words.score

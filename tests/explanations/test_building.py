import json

import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext

from django_jaccard_rec.explanations.building import inspect_list
from django_jaccard_rec.features import Fans, Feature, Tags, Together, Values, Words
from django_jaccard_rec.features.words import text_of
from django_jaccard_rec.recommenders import PlainRecommender, Scoring
from django_jaccard_rec.shortcuts import (
    block,
    dismiss,
    explain,
    pin,
    recommended_for,
    related_items,
)
from tests.factories import EVERY_KIND_OF_KEY, PostFactory, ProductFactory, UserFactory
from tests.reading.helpers import change, crowd, favourites, hide, recompute, tagged
from tests.testapp.models import Category, Citation, Like, Line, Order, Post, Product


def scores(explanation):
    return [part.score for part in explanation.parts]


def test_an_explanation_names_what_is_shared(declare):
    features = [Tags(), Words("title"), Values("category", "members_only", named=True), Fans()]
    declare(Post, PlainRecommender, features=features)
    news = Category.objects.create(title="News")
    post = tagged("Django ORM", title="Running <b>queries</b>", category=news)
    item = tagged("django", title="The query runs", category=news)
    favourites(UserFactory(), post, item)
    recompute()
    found = explain(post, item)
    assert (found.source, found.score) == ("similar", 6 / 7)
    assert scores(found) == pytest.approx([1 / 7, 2 / 7, 2 / 7, 1 / 7], abs=1e-4)
    assert sum(scores(found)) == pytest.approx(found.score, abs=1e-12)
    assert found.parts[1].label == "Words (title)"
    assert str(found) == (
        "Shared tag: Django. Shared words: Running, queries. In common: News, members only: no. "
        "1 reader favourited both."
    )


@pytest.mark.parametrize("factory", EVERY_KIND_OF_KEY)
def test_parts_add_up_for_items_and_users(factory):
    model = factory._meta.model
    one, two, three = (tagged(names, factory) for names in ("a b", "a c", "b c"))
    user = favourites(UserFactory(), one)
    for _ in range(3):
        favourites(UserFactory(), one, two, three)
    recompute(model)
    for source, items in [(one, related_items(one)), (user, recommended_for(user, model))]:
        assert len(items) == 2
        for item in items:
            assert sum(scores(explain(source, item))) == pytest.approx(item.rec_score, abs=1e-12)
    assert explain(one, two).shared_fans == 3
    assert explain(user, two).because == (one,)


def test_values_are_named_as_their_owner_spells_them(declare):
    declare(Post, features=[Values("tags", "tags__slug", "category_id", "title", named=True)])
    news = Category.objects.create(title="News")
    post, item = (tagged("Tea", category=news, title=title) for title in ("Hot", " hot"))
    recompute()
    assert explain(post, item).values == ("Tea", "tea", "News", "Hot")


def test_a_changed_declaration_keeps_the_score_whole(posts, declare):
    before = explain(posts[0], posts[1])
    declare(Post, features=[Values("language", named=True), Tags()])
    found = explain(posts[0], posts[1])
    assert scores(found) == [0, 0, before.score]
    assert (found.tags, found.values) == (tuple("abcd"), ("en",))


@pytest.mark.parametrize(
    "feature",
    [
        Values("authors"),
        Values("authors__username"),
        Words("authors__username"),
        Values("likes__user__username"),
        Values("category"),
        Words("category__title"),
    ],
    ids=repr,
)
def test_users_and_registered_items_are_counted_but_not_named(feature, declare):
    declare(Post, features=[feature])
    declare(Category)
    user = UserFactory(username="secret")
    draft = Category.objects.create(title="secret", published=False)
    post, item = PostFactory.create_batch(2, category=draft)
    for each in (post, item):
        each.authors.add(user)
        Like.objects.create(post=each, user=user)
    recompute()
    found = explain(post, item)
    assert [(part.count, part.shared) for part in found.parts] == [(1, ())]
    assert "secret" not in f"{found} {found!r}"


@pytest.mark.parametrize("feature", [Values("body"), Words("body", named=False)], ids=repr)
def test_the_public_gets_a_count_and_the_admin_the_names(declare, feature):
    declare(Post, features=[feature])
    post, item = PostFactory.create_batch(2, body="secret")
    recompute()
    found = explain(post, item)
    assert [(part.count, part.shared) for part in found.parts] == [(1, ())]
    assert "secret" not in f"{found} {found!r}"
    assert inspect_list(post).entries[0].explanation.parts[0].shared == ("secret",)


@pytest.mark.parametrize("path", ["category", "category__title", "citations__target__title"])
def test_a_value_is_not_named_while_it_comes_from_a_hidden_item(declare, path):
    declare(Post, features=[Values(path, "language", named=True)])
    declare(Category)
    category, cited = Category.objects.create(title="secret"), PostFactory(title="secret")
    post, item = PostFactory.create_batch(2, category=category)
    Citation.objects.bulk_create(Citation(source=each, target=cited) for each in (post, item))
    recompute()
    assert explain(post, item).values == ("secret", "en")
    hide(category)
    hide(cited)
    assert [(part.count, part.shared) for part in explain(post, item).parts] == [(2, ("en",))]
    assert inspect_list(post).entries[0].explanation.values == ("secret", "en")


def test_a_lone_surrogate_in_a_named_term_can_be_sent(declare):
    class Colours(Feature):
        named = True

        def terms_of(self, obj):
            return json.loads(obj.body)

    declare(Post, features=[Colours()])
    post, item = PostFactory.create_batch(2, body=r'["red\ud800"]')
    recompute()
    assert str(explain(post, item)) == "In common: red\ufffd."


def test_each_kind_of_group_has_its_own_count_and_verb(declare, render):
    features = [Together("lines__order", verb="bought"), Together("likes__user", verb="saved")]
    declare(Post, features=features)
    posts, orders = PostFactory.create_batch(2), [Order.objects.create() for _ in range(3)]
    users = UserFactory.create_batch(4)
    Line.objects.bulk_create(Line(order=order, post=post) for order in orders for post in posts)
    Like.objects.bulk_create(Like(user=user, post=post) for user in users for post in posts)
    recompute()
    assert str(explain(*posts)) == "Bought together 3 times. Saved together 4 times."
    assert "Goes with" in render("{% recommended_from b reasons=True %}", b=posts[:1])
    assert str(explain(None, posts[0])) == "A popular choice."


def test_fewer_than_three_shared_fans_are_counted_only_for_staff():
    post, item = tagged("a"), tagged("a")
    crowd(post)
    crowd(item)
    crowd(post, item, size=2)
    recompute()
    assert (str(explain(post, item)), explain(post, item).shared_fans) == ("Shared tag: a.", 0)
    assert inspect_list(post).entries[0].explanation.shared_fans == 2
    crowd(post, item, size=1)
    assert str(explain(post, item)) == "Shared tag: a. 3 readers favourited both."


def test_rows_that_a_user_owns_are_counted_but_not_named(declare):
    declare(Post, features=[Values("favourites__content_type")])
    post, item = PostFactory.create_batch(2)
    favourites(UserFactory(), post, item)
    recompute()
    assert [(part.count, part.shared) for part in explain(post, item).parts] == [(1, ())]


def test_a_hidden_item_explains_as_an_unlisted_one(posts):
    unlisted = explain(posts[0], PostFactory())
    change(posts[1], members_only=True)
    block(posts[0], posts[2])
    assert explain(posts[0], posts[1]) == explain(posts[0], posts[2]) == unlisted
    assert (bool(unlisted), str(unlisted)) == (False, "Not in this list.")
    assert explain(posts[0], posts[1], user=UserFactory()).tags == tuple("abcd")


def test_pinned_and_popular_items_say_so(posts):
    crowd(posts[1])
    recompute()
    pin(posts[0], stranger := PostFactory())
    assert str(explain(posts[0], stranger)) == "Picked by the editors."
    assert str(explain(UserFactory(), posts[1])) == "Popular with readers."
    assert explain(None, posts[1]).source == "popular"


def test_a_new_users_item_is_explained_by_their_favourite(posts):
    found = explain(favourites(UserFactory(), posts[0]), posts[1])
    assert (found.source, str(found)) == ("like_favourites", "Because you favourited “p0”.")
    assert sum(scores(found)) == found.score > 0


def test_reasons_use_the_sites_own_verb(declare, render):
    bought = Together("likes__user", verb="bought")
    declare(Post, features=[Tags()], favourites=bought)
    kettle, cup, user = tagged("tea", title="Kettle"), tagged("tea"), UserFactory()
    Like.objects.create(user=user, post=kettle)
    recompute()
    assert str(explain(user, cup)) == "Because you bought “Kettle”."
    assert "Goes with “Kettle”." in render("{% recommended_from b reasons=True %}", b=[kettle])
    hide(kettle)
    assert str(explain(user, cup)) == "Based on what you bought."


def test_shared_fans_are_counted_with_the_sites_own_verb(declare):
    declare(Post, features=[Fans()], favourites=Together("likes__user", verb="bought"))
    posts, users = PostFactory.create_batch(2), UserFactory.create_batch(3)
    Like.objects.bulk_create(Like(user=user, post=post) for user in users for post in posts)
    recompute()
    assert str(explain(*posts)) == "3 people bought both."
    assert str(explain(None, posts[0])) == "A popular choice."


def test_an_item_listed_for_its_popularity_says_so(declare):
    declare(Post, features=[Tags()], scoring=Scoring(popularity_prior=1))
    user, best_seller = favourites(UserFactory(), tagged("a")), tagged("b")
    crowd(best_seller)
    recompute()
    found = explain(user, best_seller)
    assert (found.source, str(found)) == ("recommended", "Popular with readers.")
    assert sum(scores(found)) == pytest.approx(found.score)


def test_only_strong_causes_are_named(declare):
    declare(Post, PlainRecommender, features=[Tags()], pad_recommended=True)
    item, only, weak, crowded = map(tagged, ["a b c d e f", "a b", "c x y", "d e f"])
    for _ in range(3):
        tagged("d e f")
    tagged("x y")
    recompute()
    user = favourites(UserFactory(), weak, crowded, only)
    # `crowded` is the most alike, but gives most of its weight to its three twins.
    assert explain(user, item).because == (only,)


def test_words_of_structured_values_leave_out_their_keys():
    value = [{"id": 7, "text": "<p>Rye</p>", "items": ["loaf", None]}]
    assert text_of(value).split() == ["loaf", "<p>Rye</p>"]


def test_without_related_lists_the_fans_favourites_explain(readers, declare):
    declare(Post, PlainRecommender, features=[Tags()])
    post = readers.post
    favourites(UserFactory(), post[2], post[4])
    recompute()
    assert explain(readers.a, post[4]).because == (post[2], post[1], post[3])
    hide(post[2])
    found = explain(readers.a, post[4])
    assert str(found) == "Because you favourited “p1”, “p3”."
    assert "user-" not in repr(found)


def test_across_models_parts_follow_the_sources_features(declare):
    declare(Post, features=[Values("language"), Words("body"), Tags()], relates_to=[Product])
    post, product = tagged("tea", body="Kettles"), tagged("tea", ProductFactory, title="A kettle")
    recompute()
    found = explain(post, product)
    assert [part.shared for part in found.parts] == [(), ("Kettles",), ("tea",)]
    assert [score > 0 for score in scores(found)] == [False, True, True]


def test_inspection_shows_what_readers_cannot_see(posts):
    stranger, gone = PostFactory(), posts[4].pk
    pin(posts[0], stranger)
    hide(posts[1])
    block(posts[0], posts[2])
    posts[4].delete()
    found = inspect_list(posts[0])
    assert [(e.item, e.rank, e.pinned, e.blocked, e.hidden) for e in found.entries] == [
        (stranger, None, True, False, False),
        (posts[1], 1, False, False, True),
        (posts[2], 2, False, True, False),
        (posts[3], 3, False, False, False),
        (None, 4, False, False, True),
    ]
    assert (found.entries[1].explanation.tags, found.entries[4].key) == (tuple("abcd"), gone)
    assert (found.computed, inspect_list(stranger).computed) == (True, False)


def test_inspection_of_a_user_marks_what_they_have_seen(readers, declare):
    declare(Post, PlainRecommender)
    recompute()
    favourites(readers.a, readers.post[4])
    dismiss(readers.a, readers.post[5])
    entries = inspect_list(readers.a, Post).entries
    assert [(e.favourited, e.dismissed) for e in entries] == [(True, False), (False, True)]


def test_inspection_costs_the_same_for_a_longer_list():
    post = tagged("a", title="fox")
    user, other = (favourites(UserFactory(), post) for _ in range(2))
    costs = []
    for more in (2, 10):
        favourites(other, *(tagged("a", title="fox") for _ in range(more)))
        recompute()
        with CaptureQueriesContext(connection) as queries:
            lengths = len(inspect_list(post).entries), len(inspect_list(user, Post).entries)
        costs.append(len(queries))
    assert lengths == (12, 12)
    assert costs[0] == costs[1]

import random
from uuid import UUID

import pytest
from django.contrib.auth import get_user_model

from django_jaccard_rec.features import Fans, Tags, Values, Words
from django_jaccard_rec.models import Change, ListKind, Run, StoredList
from django_jaccard_rec.pipeline.runs.runner import Recomputer
from django_jaccard_rec.recommenders import PlainRecommender, Recommender, Scoring
from django_jaccard_rec.shortcuts import bulk_tag, dismiss, favourite, tags_of, unfavourite
from tests.factories import EVERY_KIND_OF_KEY, PageFactory, PostFactory, ProductFactory, UserFactory
from tests.pipeline.helpers import everything_stored, from_scratch, recompute, stored, written
from tests.testapp.models import Page, Post, Product

pytestmark = pytest.mark.django_db


class Editor:
    """Makes random edits of every kind, with and without signals."""

    def __init__(self, factory, seed):
        self.rng, self.factory, self.model = random.Random(seed), factory, factory._meta.model
        for _ in range(6):
            UserFactory()
        for _ in range(20):
            self.create()
            self.favourite()

    def item(self):
        return self.rng.choice(list(self.model.objects.order_by("pk")))

    def user(self):
        return self.rng.choice(list(get_user_model().objects.order_by("pk")))

    def words(self):
        return self.rng.sample(["aa", "bb", "cc", "dd", "ee", "ff", "gg"], self.rng.randint(0, 3))

    def create(self):
        tags_of(self.factory(title=" ".join(self.words()))).set(self.words())

    def import_silently(self):
        self.model.objects.bulk_create([self.factory.build(title=" ".join(self.words()))])

    def retitle(self):
        item = self.item()
        item.title = " ".join(self.words())
        item.save()

    def retag(self):
        tags_of(self.item()).set(self.words())

    def hide_or_show(self):
        item = self.item()
        self.model.objects.filter(pk=item.pk).update(published=not item.published)

    def move(self):
        if self.model is Post:
            Post.objects.filter(pk=self.item().pk).update(language=self.rng.choice(["en", "de"]))

    def delete(self):
        self.item().delete()

    def favourite(self):
        favourite(self.user(), self.item())

    def unfavourite(self):
        user = self.user()
        for item in self.model.objects.all()[::2]:
            unfavourite(user, item)

    def dismiss(self):
        dismiss(self.user(), self.item())

    def replace_user(self):
        self.user().delete()
        UserFactory()

    def edit(self):
        names = "create import_silently retitle retag hide_or_show move delete favourite favourite"
        getattr(self, self.rng.choice(f"{names} unfavourite dismiss replace_user".split()))()


@pytest.mark.parametrize("kept", ["nowhere", "in memory", "in a file"])
@pytest.mark.parametrize("factory", EVERY_KIND_OF_KEY)
@pytest.mark.parametrize("seed", range(2))
def test_plain_edits_then_changed_equal_a_full_run(declare, request, factory, kept, seed):
    model, warm = factory._meta.model, kept == "in memory"
    if kept == "in a file":
        request.getfixturevalue("cache_folder")
    recommender = declare(
        model,
        PlainRecommender,
        features=[Tags(), Words("title", language=None), Fans()],
        partition_by=["language"] if model is Post else [],
        stored=3,
    )
    editor = Editor(factory, f"{model.__name__}{kept}{seed}")
    recomputer = Recomputer(recommender, warm=warm, threads=1)
    recomputer.run()
    for _ in range(12):
        for _ in range(editor.rng.randint(1, 3)):
            editor.edit()
        if recomputer.has_work():
            assert not recomputer.run(full=False).full
    assert not recomputer.has_work()
    assert everything_stored(model) == from_scratch(model)


@pytest.fixture
def clusters(declare):
    """Ten groups of three posts that share nothing with the others, each with two readers."""
    declare(Post, scoring=Scoring(min_people=1))
    posts = PostFactory.create_batch(30)
    bulk_tag((post, f"group {n // 3}") for n, post in enumerate(posts))
    users = UserFactory.create_batch(20)
    for n, user in enumerate(users):
        favourite(user, posts[n // 2 * 3])
    recompute("testapp.Post")
    return posts, users


def test_a_second_run_writes_nothing(clusters):
    assert written() == 30 + 2 * 20
    recompute("testapp.Post")
    assert written() == 0


def test_a_new_post_reaches_its_neighbours_and_their_fans_only(clusters):
    posts, users = clusters
    new = PostFactory()
    new.tags.add("group 0")
    recompute("testapp.Post", changed=True)
    assert written() == 4 + 2
    assert {key for key, _ in stored(Post)[new.pk]} == {post.pk for post in posts[:3]}
    assert new.pk in dict(stored(Post)[posts[0].pk])
    assert new.pk in dict(stored(Post, ListKind.RECOMMENDED)[users[0].pk])
    assert not Change.objects.exists()


def test_a_new_favourite_reaches_its_user_and_their_neighbours(clusters):
    posts, users = clusters
    favourite(users[0], posts[29])
    recompute("testapp.Post", changed=True)
    recommended = stored(Post, ListKind.RECOMMENDED)
    assert posts[28].pk in dict(recommended[users[0].pk])
    assert posts[29].pk in dict(recommended[users[1].pk])


def test_nothing_changed_means_no_run(clusters):
    runs = Run.objects.count()
    assert "nothing has changed" in recompute("testapp.Post", changed=True)
    assert Run.objects.count() == runs


def test_a_changed_declaration_brings_a_full_run(clusters, declare):
    declare(Post, stored=1)
    recompute("testapp.Post", changed=True)
    assert Run.objects.latest("pk").full
    assert {len(entries) for entries in stored(Post).values()} == {1}


def test_a_failed_run_is_followed_by_a_full_one(clusters):
    Run.objects.update(status=Run.Status.FAILED)
    recompute("testapp.Post", changed=True)
    assert Run.objects.latest("pk").full


def test_a_change_to_the_other_model_refreshes_lists_across(declare):
    declare(Post, features=[Words("title")], relates_to=[Product])
    post = PostFactory(title="Green tea")
    recompute()
    (product,) = Product.objects.bulk_create([ProductFactory.build(title="Tea pot")])
    recompute("testapp.Post", changed=True)
    assert list(dict(stored(Post, target=Product)[post.pk])) == [product.pk]
    product.title = "Kettle"
    product.save()
    recompute("testapp.Post", changed=True)
    assert stored(Post, target=Product)[post.pk] == []


def test_a_warm_worker_restores_the_list_of_a_key_used_again(declare):
    recomputer = Recomputer(declare(Page, features=[Values("title")]), warm=True)
    first, second = PageFactory.create_batch(2, title="Same")
    recomputer.run()
    slug = first.pk
    first.delete()
    PageFactory(slug=slug, title="Same")
    recomputer.run(full=False)
    assert list(dict(stored(Page)[slug])) == [second.pk]


@pytest.mark.parametrize("base", [Recommender, PlainRecommender])
@pytest.mark.parametrize("factory", [PostFactory, PageFactory])
def test_shards_add_up_to_one_run(declare, base, factory):
    model = factory._meta.model
    declare(model, base, features=[Tags(), Words("title"), Fans()], stored=4)
    Editor(factory, 0)
    whole = from_scratch(model)
    StoredList.objects.all().delete()
    recompute(model._meta.label, shard="3/3")
    assert 0 < len(stored(model)) < len(whole[0])
    for shard in ("1/3", "2/3"):
        recompute(model._meta.label, shard=shard)
    assert everything_stored(model) == whole
    assert "nothing has changed" in recompute(model._meta.label, changed=True)


def test_an_empty_database_and_an_item_without_features_are_no_errors():
    recompute()
    post = PostFactory()
    recompute(changed=True)
    assert everything_stored(Post) == [{post.pk: []}, {}, {}]
    post.delete()
    recompute(changed=True)
    assert not StoredList.objects.exists()


@pytest.mark.parametrize(
    ("factory", "keys"),
    [(PostFactory, [-7, -1, 3, 4, 300]), (ProductFactory, [UUID(int=n << 124) for n in range(5)])],
)
def test_deleting_the_last_key_refreshes_only_the_list_that_held_it(declare, factory, keys):
    model = factory._meta.model
    declare(model, PlainRecommender, features=[Words("title")])
    titles = ["Tea", "Tea", "Tea", "Milk", "Milk"]
    items = [factory(id=key, title=title) for key, title in zip(keys, titles, strict=True)]
    recompute(model._meta.label)
    items[-1].delete()
    recompute(model._meta.label, changed=True)
    counts = {stage["name"]: stage["count"] for stage in Run.objects.latest("pk").stages}
    assert counts["related items"] == 1
    assert stored(model)[keys[3]] == []

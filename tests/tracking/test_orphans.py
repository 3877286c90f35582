import subprocess
import sys

import pytest
from django.contrib.contenttypes.models import ContentType
from django.core.management import call_command
from django.db import transaction
from django.db.models.deletion import Collector
from django.db.models.signals import post_delete, pre_delete

from django_jaccard_rec.db import deletions
from django_jaccard_rec.db.keys import key_kind, link_type_id, type_id
from django_jaccard_rec.favourites import bulk_favourite, dismiss, favourite, unfavourite
from django_jaccard_rec.models import (
    Change,
    Dismissal,
    Favourite,
    ListKind,
    Override,
    PopularItem,
    StoredList,
    Tag,
    TaggedItem,
    Visit,
)
from django_jaccard_rec.models.list_format import list_id, target_id
from django_jaccard_rec.shortcuts import pin
from django_jaccard_rec.tags import bulk_tag, tags_of
from django_jaccard_rec.tracking.orphans import sweep, sweep_unregistered
from tests.factories import EVERY_KIND_OF_KEY, BookFactory, PageFactory, PostFactory, UserFactory
from tests.queries import statements
from tests.testapp.models import Category, FeaturedPost, Page, Post, Review

pytestmark = pytest.mark.django_db


def link(item):
    """Refer to the item once from each table."""
    model, user = type(item), UserFactory()
    tags_of(item).add("a")
    favourite(user, item)
    dismiss(user, item)
    type_ = link_type_id(model)
    PopularItem.objects.create(model_id=type_, fans=1, **{key_kind(model).column: item.pk})
    columns = {"content_type_id": type_, key_kind(model).column: item.pk}
    Override.objects.create(user=user, action=1, **columns)
    Visit.objects.create(visit=1, **columns)
    return item


def references():
    tables = (TaggedItem, Favourite, Dismissal, PopularItem, Override, Visit)
    [count] = {table.objects.count() for table in tables}
    return count


def store_list(model, kind, target, owner):
    StoredList.objects.create(
        recommender=list_id(model, ""),
        kind=kind,
        listed=target_id(target),
        owner=owner.pk,
        fingerprint=0,
        digest=0,
    )


def delete_without_signals(item):
    type(item).objects.filter(pk=item.pk)._raw_delete("default")


def test_deleting_an_item_removes_its_references_alone(make):
    doomed, kept = link(make()), link(make())
    doomed.delete()
    assert references() == 1
    assert tags_of(kept).names() == ["a"]


def test_pins_in_a_deleted_items_list_go():
    source, item = PostFactory.create_batch(2)
    pin(source, item)
    source.delete()
    assert not Override.objects.exists()


def test_the_same_key_in_another_model_is_left_alone():
    post = link(PostFactory())
    book = link(BookFactory(id=post.pk))
    post.delete()
    assert (references(), tags_of(book).names()) == (1, ["a"])


@pytest.mark.parametrize("through", [Review, Post, FeaturedPost])
def test_deleting_through_child_parent_or_proxy(through):
    link(Review.objects.create())
    through.objects.all().delete()
    assert references() == 0


def test_a_parent_that_is_kept_keeps_its_links():
    link(Review.objects.create()).delete(keep_parents=True)
    assert references() == 1


def test_a_model_with_neither_mixin_nor_recommender():
    deleted, vanished, kept = (Category.objects.create() for _ in range(3))
    bulk_tag((category, "a") for category in (deleted, vanished, kept))
    deleted.delete()
    assert TaggedItem.objects.count() == 2
    delete_without_signals(vanished)
    sweep_unregistered()
    assert TaggedItem.objects.get().key == kept.pk


def test_a_text_key_used_again_inherits_no_list():
    doomed, kept = PageFactory.create_batch(2)
    for page in (doomed, kept):
        store_list(Page, ListKind.RELATED, Page, page)
    doomed.delete()
    assert StoredList.objects.get().owner == kept.pk


def test_deleting_users_removes_what_was_theirs():
    *doomed, kept = users = UserFactory.create_batch(3)
    post = PostFactory(id=doomed[0].pk)
    store_list(Post, ListKind.RELATED, Post, post)
    for user in users:
        favourite(user, post)
        dismiss(user, post)
        store_list(Post, ListKind.SIMILAR_USERS, type(user), user)
        store_list(Post, ListKind.RECOMMENDED, Post, user)
    Change.objects.all().delete()
    type(kept).objects.exclude(pk=kept.pk).delete()
    assert Favourite.objects.get().user == Dismissal.objects.get().user == kept
    assert sorted(StoredList.objects.values_list("kind", "owner")) == [
        (ListKind.RELATED, str(post.pk)),
        (ListKind.SIMILAR_USERS, str(kept.pk)),
        (ListKind.RECOMMENDED, str(kept.pk)),
    ]
    assert Change.objects.filter(model=type_id(Post), key="").count() == 1


def test_deleting_50_000_items_costs_queries_by_the_batch(warm):
    pages = Page.objects.bulk_create(Page(slug=f"p{n}") for n in range(50_000))
    user = UserFactory()
    bulk_tag((page, "a") for page in pages[::10])
    bulk_favourite((user, page) for page in pages[::10])
    queries = statements(Page.objects.all().delete)
    assert len([sql for sql in queries if "jaccard_rec" in sql]) < 100
    assert len(queries) < 150
    assert references() == 0


def test_sweep_removes_orphans_and_spares_hidden_items(make, warm):
    gone, hidden = link(make()), link(make(published=False))
    assert all(sql.startswith("SELECT") for sql in statements(lambda: sweep(type(gone))))
    delete_without_signals(gone)
    sweep(type(gone), [hidden.pk])
    assert references() == 2
    sweep(type(gone))
    assert (references(), tags_of(hidden).names()) == (1, ["a"])


def test_sweep_finds_an_orphan_by_its_views_alone():
    gone, kept = PostFactory.create_batch(2)
    for item in (gone, gone, kept):
        Visit.objects.create(visit=1, content_type_id=link_type_id(Post), object_int=item.pk)
    delete_without_signals(gone)
    sweep(Post)
    assert [view.object_int for view in Visit.objects.all()] == [kept.pk]


def test_a_new_row_inherits_nothing_from_one_that_had_its_key(make):
    gone, kept = link(make()), link(make())
    delete_without_signals(gone)
    reused = type(gone).objects.create(pk=gone.pk)
    type(kept)(pk=kept.pk).save(force_update=True)
    assert (references(), tags_of(reused).names(), tags_of(kept).names()) == (1, [], ["a"])


@pytest.mark.parametrize(
    "write",
    [
        lambda item, other: tags_of(item).add("a"),
        lambda item, other: bulk_tag([(other, "a"), (item, "a")]),
        lambda item, other: favourite(UserFactory(), item),
        lambda item, other: dismiss(UserFactory(), item),
        lambda item, other: bulk_favourite([(UserFactory(), item)]),
        lambda item, other: pin(item, other),
        lambda item, other: pin(other, item),
    ],
)
def test_nothing_can_refer_to_an_instance_whose_row_has_gone(write):
    item, other = PageFactory.create_batch(2)
    type(item).objects.filter(pk=item.pk).delete()
    with pytest.raises(item.DoesNotExist, match=f"There is no {item._meta.label} with the key"):
        write(item, other)
    assert references() == 0
    tags_of(item).clear()
    unfavourite(UserFactory(), item)


def test_a_stale_content_type_breaks_nothing():
    post = link(PostFactory())
    stale = ContentType.objects.create(app_label="gone", model="thing")
    TaggedItem.objects.create(content_type=stale, object_int=post.pk, tag=Tag.objects.get())
    post.delete()
    sweep_unregistered()
    assert TaggedItem.objects.get().content_type == stale


@pytest.fixture
def receive():
    connected = []

    def receive(signal, receiver):
        signal.connect(receiver, sender=Post)
        connected.append((signal, receiver))

    yield receive
    for signal, receiver in connected:
        signal.disconnect(receiver, sender=Post)


@pytest.fixture
def batches(track):
    seen = []
    deletions.on_delete(
        Post, deletions.Listener(lambda rows: seen.append({*sum(rows, ())}), ("title",))
    )
    return seen


def test_a_failed_deletion_leaves_nothing_behind(receive, batches):
    def refuse(instance, **kwargs):
        if instance.title == "kept":
            raise RuntimeError

    receive(pre_delete, refuse)
    kept, doomed = link(PostFactory(title="kept")), link(PostFactory(title="doomed"))
    with pytest.raises(RuntimeError), transaction.atomic():
        kept.delete()
    doomed.delete()
    assert (batches, references()) == ([{"doomed"}], 1)


def test_a_deletion_inside_another_is_a_batch_of_its_own(receive, batches):
    *_, inner = (link(PostFactory(title=title)) for title in ["a", "b", "inner"])
    receive(pre_delete, lambda instance, **kwargs: instance.title == "a" and inner.delete())
    Post.objects.exclude(title="inner").delete()
    assert (batches, references()) == ([{"inner"}, {"a", "b"}], 0)


def test_a_soft_delete_that_sends_the_signals_keeps_the_links():
    post = link(PostFactory())
    for signal in (pre_delete, post_delete):
        signal.send(Post, instance=post, using="default")
    assert references() == 1


def test_a_deletion_reads_no_more_than_keys(warm):
    link(PageFactory())
    assert not any("title" in sql for sql in statements(Page.objects.all().delete))
    assert references() == 0


def test_signals_take_over_if_djangos_collector_changes(track, monkeypatch):
    monkeypatch.setattr(Collector, "delete", Collector.delete.__wrapped__)
    monkeypatch.setattr(deletions, "_wrap_collector", lambda: False)
    track(Page)
    link(PageFactory()).delete()
    assert references() == 0


def test_start_up_runs_no_query():
    script = (
        "import django; django.setup();"
        "import django_jaccard_rec.forms, django_jaccard_rec.favourites;"
        "assert django.db.connection.connection is None"
    )
    assert subprocess.run([sys.executable, "-c", script], check=False).returncode == 0


def test_a_dump_loads_where_content_types_have_other_ids(tmp_path, request):
    request.addfinalizer(ContentType.objects.clear_cache)
    items = [link(make()) for make in EVERY_KIND_OF_KEY]
    dump = tmp_path / "dump.json"
    call_command("dumpdata", "jaccard_rec", natural_foreign=True, output=dump, verbosity=0)
    old_id = link_type_id(Post)
    Tag.objects.all().delete()
    ContentType.objects.filter(app_label="testapp").delete()
    PopularItem.objects.all().delete()
    ContentType.objects.clear_cache()
    assert references() == 0
    assert old_id not in [link_type_id(type(item)) for item in reversed(items)]
    call_command("loaddata", dump, verbosity=0)
    for item in items:
        assert tags_of(item).names() == ["a"]
        assert Favourite.objects.of_object(item).get().user
        assert Dismissal.objects.of_object(item).get().user
        assert Override.objects.of_object(item).get().user

import gzip
from io import StringIO

import pytest
from django.contrib.auth.models import User
from django.core.management import CommandError, call_command

from blog.models import Post
from django_jaccard_rec.models import Favourite, Tag, Visit
from django_jaccard_rec.shortcuts import favourites_of

pytestmark = pytest.mark.django_db

ITEMS = "id,title\n1,Crêpes\n2,\n700,Rye\n"


@pytest.fixture
def load(tmp_path):
    """Write the given files and load them. Gives what was written to stderr."""

    def load(*arguments, **files):
        for name, text in files.items():
            data = text if isinstance(text, bytes) else text.encode()
            (tmp_path / f"{name}.csv").write_bytes(data)
        stderr = StringIO()
        call_command("load_dataset", tmp_path, *arguments, verbosity=0, stderr=stderr)
        return stderr.getvalue()

    return load


def titles():
    return dict(Post.objects.published().values_list("pk", "title"))


def liked_by(username):
    return [post.pk for post in favourites_of(User.objects.get(username=username), Post)]


def test_loads_posts_tags_and_favourites(load):
    load(
        items=ITEMS,
        tags="item_id,tag\n1,French\n700,bread\n700,french\n700,bread\n2,\n",
        favourites="user_id,item_id,timestamp\n7,1,2000\n7,700,1000\n8,2,\n",
    )
    assert titles() == {1: "Crêpes", 2: "", 700: "Rye"}
    assert Post.objects.get(pk=700).tags.names() == ["bread", "French"]
    assert liked_by("reader-7") == [1, 700]
    assert not User.objects.get(username="reader-8").has_usable_password()
    assert Post.objects.create().pk > 700


def test_reads_gzip(load, tmp_path):
    (tmp_path / "items.csv.gz").write_bytes(gzip.compress(ITEMS.encode()))
    load()
    assert len(titles()) == 3
    with pytest.raises(CommandError, match="has both items"):
        load("--replace", items=ITEMS)


def test_reads_a_file_as_a_spreadsheet_saves_it(load):
    load(items='\ufeff\r\n Title ,ID,\r\n"Rye, dark", 1,\r\n,,\r\n\r\n')
    assert titles() == {1: "Rye, dark"}


@pytest.mark.parametrize("separator", [";", "\t"])
def test_reads_other_separators(load, separator):
    load(items="\ufeffid|title\n1|Rye, dark\n".replace("|", separator))
    assert titles() == {1: "Rye, dark"}


def test_optional_columns_give_bodies_drafts_and_scheduled_posts(load):
    load(items="id,title,body,published_at\n1,a,Text,2020-01-31\n2,b,,\n3,c,,2099-01-01 09:00\n")
    assert Post.objects.count() == 3
    assert Post.objects.published().get().body == "Text"


@pytest.mark.parametrize("header", ["publishedAt", "Published-At", "PUBLISHED AT", "published.at"])
def test_a_draft_stays_one_however_the_header_is_spelt(load, header):
    load(items=f"ID,Title,{header}\n1,a,2020-01-31\n2,b,\n", tags="itemId,Tag\n1,rye\n")
    assert titles() == {1: "a"}


@pytest.mark.parametrize(
    ("columns", "cells"),
    [
        ("pub_date", ""),
        ("isDraft", "1"),
        ("veröffentlicht", "31.01.2020"),
        ("published_at,Status", "2020-01-31,draft"),
    ],
)
def test_another_column_that_may_mark_drafts_is_not_silently_ignored(load, columns, cells):
    with pytest.raises(CommandError, match="may say which posts are drafts"):
        load(items=f"id,title,{columns}\n1,a,{cells}\n")
    assert not Post.objects.exists()
    load("--ignore-other-columns")
    assert titles() == {1: "a"}


def test_reads_a_long_body_and_ignores_harmless_columns(load):
    load(items=f"id,title,body,publisher\n1,a,{'word ' * 100_000}.,Acme\n")
    assert len(Post.objects.published().get().body) == 500_001


def test_loads_visits_in_order(load):
    load(items=ITEMS, visits="visit_id,item_id,position\na,700,2\na,1,1\n")
    assert [view.key for view in Visit.objects.order_by("created")] == [1, 700]


def test_takes_favourites_or_else_train_unless_told(load):
    load(items=ITEMS, train="user_id,item_id\n1,1\n")
    assert liked_by("reader-1") == [1]
    load("--replace", favourites="user_id,item_id\n1,2\n")
    assert liked_by("reader-1") == [2]
    load("--replace", "--favourites=train")
    assert liked_by("reader-1") == [1]
    load("--replace", "--favourites=none")
    assert not Favourite.objects.exists()


def test_an_over_long_tag_is_reported_and_the_rest_loaded(load):
    report = load(items=ITEMS, tags=f"item_id,tag\n1,{'x' * 201}\n2,{'x' * 201}\n1,short\n")
    assert "Skipped 2 of the tag rows. The tag “xxx" in report
    assert "at most 200 characters" in report
    assert Post.objects.get(pk=1).tags.names() == ["short"]


@pytest.mark.parametrize(
    ("name", "text", "message"),
    [
        ("items", "", "must name the columns id and title"),
        ("items", "id|title\n1|a\n", "once each. It is 'id.title'"),
        ("items", "id,title\n1,é\n".encode("cp1252"), "is not UTF-8"),
        ("items", "id,title\n1,a\n1,b\n", "line 3: id 1 cannot be used"),
        ("items", "id,title\n1.0,a\n", "line 2: id is '1.0'"),
        ("items", "id,title\n1,a,b\n", "line 2: the row has 3 cells"),
        ("items", 'id,title\n1,"a\n2,b\n', "unexpected end of data"),
        ("items", "id,title\n1,a\0\n", "NUL"),
        ("items", f"id,title\n1,{'a' * 501}\n", "over 500 characters"),
        ("items", "id,title,published_at\n1,a,01/02/2024\n", "published_at is '01/02/2024'"),
        ("items", "id,title,published_at,publishedAt\n1,a,,\n", "published_at twice"),
        ("visits", "visit_id,item_id\n,1\n", "visit_id is empty"),
        ("tags", "item_id,tag\n9,a\n", "line 2: item 9 is not in the items file"),
        ("favourites", "user_id,item_id\n,1\n", "user_id is empty"),
        ("favourites", "user_id,item_id\nowl,1\nOwl,1\n", "only in case"),
        ("favourites", "user_id,item_id,timestamp\n1,1,1700000000000\n", "timestamp is"),
    ],
)
def test_a_bad_file_is_named_and_changes_nothing(load, name, text, message):
    kept = Post.objects.create(title="Kept")
    with pytest.raises(CommandError, match=f"{name}.csv.*{message}"):
        load("--replace", **{"items": ITEMS, name: text})
    assert Post.objects.get() == kept


def test_a_missing_file_is_named(load):
    with pytest.raises(CommandError, match=r"items\.csv or items\.csv\.gz"):
        load()
    with pytest.raises(CommandError, match=r"train\.csv or train\.csv\.gz"):
        load("--favourites=train", items=ITEMS)


def test_loading_over_posts_needs_replace_which_keeps_real_accounts(load, demo):
    with pytest.raises(CommandError, match=r"already has 63 posts\. Add --replace"):
        load(items=ITEMS)
    load("--replace")
    assert len(titles()) == Post.objects.count() == 3
    assert User.objects.get() == demo
    assert not Tag.objects.exists()
    assert not Visit.objects.exists()
    assert not Favourite.objects.exists()


def test_a_real_account_is_never_taken_for_a_reader(load):
    User.objects.create_user("reader-1")
    with pytest.raises(CommandError, match="reader-1 exists already"):
        load(items=ITEMS, favourites="user_id,item_id\n1,1\n")
    assert not Post.objects.exists()


def test_preparing_the_demo_again_keeps_edits(demo):
    Post.objects.filter(pk=1).update(title="Edited")
    demo.set_password("changed")
    demo.save()
    call_command("prepare_demo")
    assert titles()[1] == "Edited"
    assert User.objects.get(username="demo").check_password("changed")


def test_the_demo_account_is_only_for_this_machine(settings):
    settings.ALLOWED_HOSTS = ["localhost", "*"]
    with pytest.raises(CommandError, match="ALLOWED_HOSTS"):
        call_command("prepare_demo")
    assert not User.objects.exists()

import pytest
from django.contrib.auth.models import Permission, User
from django.contrib.contenttypes.models import ContentType

from django_jaccard_rec.admin.favourites import NewestPaginator
from django_jaccard_rec.favourites import bulk_favourite, dismiss, favourite
from django_jaccard_rec.models import Favourite, Tag, TaggedItem
from django_jaccard_rec.tags import bulk_tag, tags_of
from tests.factories import EVERY_KIND_OF_KEY, BookFactory, PageFactory, PostFactory, UserFactory
from tests.queries import statements
from tests.testapp.models import Post

pytestmark = [pytest.mark.django_db, pytest.mark.urls("tests.admin.tag_site")]
TAGS, FAVOURITES = "/office/jaccard_rec/tag/", "/office/jaccard_rec/favourite/"


@pytest.fixture
def staff(client):
    def log_in(*codenames):
        user = UserFactory(is_staff=True)
        user.user_permissions.set(Permission.objects.filter(codename__in=codenames))
        client.force_login(user)
        return client

    return log_in


@pytest.mark.parametrize("make", [PostFactory, BookFactory])
def test_an_editor_changes_tags_with_no_permission_on_them(staff, make):
    item = make()
    tags_of(item).add("old")
    client = staff(f"change_{item._meta.model_name}")
    url = f"/office/testapp/{item._meta.model_name}/{item.pk}/change/"
    assert "old</textarea>" in client.get(url).text
    assert client.post(url, {"tags": "new, newer"}).status_code == 302
    assert tags_of(item).names() == ["new", "newer"]


def test_a_viewer_sees_tags_as_text(staff):
    post = PostFactory()
    post.tags.add("<b>", "c")
    assert "&lt;b&gt;, c" in staff("view_post").get(f"/office/testapp/post/{post.pk}/change/").text


def test_a_sites_own_list_filters_and_searches_by_tag(admin_client):
    post, page = PostFactory.create_batch(2)[0], PageFactory.create_batch(2)[0]
    bulk_tag([(post, "Éire"), (page, "Éire"), (page, "b")])
    url = f"/office/testapp/post/?tags__id__exact={post.tags.get().pk}"
    assert list(admin_client.get(url).context["cl"].result_list) == [post]
    assert list(admin_client.get("/office/testapp/page/?q=éir").context["cl"].result_list) == [page]


def test_suggestions_start_with_the_likeliest(staff):
    PostFactory().tags.add("Form", "ORM", "orm, raw", "ormolu", "css")
    client = staff("add_post")

    def suggest(text):
        return client.get(f"{TAGS}suggest/testapp/post/", {"text": text}).json()["suggestions"]

    assert suggest(" OR") == ["ORM", "ormolu", "orm, raw", "Form"]
    assert suggest(" ") == suggest("\0") == suggest("%") == []


@pytest.mark.parametrize(
    ("codenames", "page", "status"),
    [
        (["change_book"], "testapp/book", 200),
        (["change_category", "change_post"], "testapp/category", 200),
        (["change_category"], "testapp/category", 403),
        (["view_post"], "testapp/post", 403),
        (["change_group"], "auth/group", 403),
        (["change_product"], "testapp/product", 403),
        (["change_post"], "no/model", 403),
    ],
)
def test_suggestions_are_for_those_who_edit_tags(client, staff, codenames, page, status):
    url = f"{TAGS}suggest/{page}/?text=a"
    assert client.get(url).status_code == 302
    assert staff(*codenames).get(url).status_code == status


def test_tags_are_listed_with_counts(staff):
    bulk_tag([(PostFactory(), "<b>"), (PageFactory(), "<b>"), (PostFactory(), "a")])
    Tag.objects.create(name="unused")
    response = staff("view_tag").get(f"{TAGS}?o=-3")
    listed = [(tag.name, tag.item_count) for tag in response.context["cl"].result_list]
    assert listed == [("<b>", 2), ("a", 1), ("unused", 0)]
    assert "<b>" not in response.text


def test_renaming(staff):
    post, client = PostFactory(), staff("change_tag")
    post.tags.add("a", "b")
    url = f"{TAGS}{Tag.objects.get(name='a').pk}/change/"
    assert "merge the two" in client.post(url, {"name": "B"}).text
    assert "needs a name" in client.post(url, {"name": "\u200b"}).text
    client.post(url, {"name": "C"})
    assert list(post.tags.values_list("name", "slug")) == [("b", "b"), ("C", "c")]


def test_merging_asks_first_and_needs_change_and_delete(staff):
    post = PostFactory()
    post.tags.add("<i>")
    kept = Tag.objects.create(name="b")
    chosen = {"action": "merge", "_selected_action": [tag.pk for tag in Tag.objects.all()]}
    staff("change_tag").post(TAGS, {**chosen, "into": kept.pk})
    client = staff("change_tag", "delete_tag")
    assert "&lt;i&gt;" in client.post(TAGS, chosen).text
    alone = client.post(TAGS, {**chosen, "_selected_action": [kept.pk]}, follow=True)
    assert "Select from 2" in alone.text
    assert post.tags.names() == ["<i>"]
    assert "Merged 1 tag" in client.post(TAGS, {**chosen, "into": kept.pk}, follow=True).text
    assert (post.tags.get(), Tag.objects.count()) == (kept, 1)


def test_deleting_a_tag_counts_its_uses_and_lists_none(staff):
    bulk_tag((post, "a") for post in Post.objects.bulk_create(Post(pk=n + 1) for n in range(3000)))
    client, url = staff("delete_tag"), f"{TAGS}{Tag.objects.get().pk}/delete/"
    page = client.get(url).text
    assert "Uses on items: 3000" in page
    assert len(page) < 20_000
    assert len(statements(lambda: client.post(url, {"post": "yes"}))) < 25
    assert not TaggedItem.objects.exists()


def test_deleting_a_post_or_user_needs_no_permission_of_this_app(staff):
    user, posts = UserFactory(), PostFactory.create_batch(2)
    for post in posts:
        post.tags.add("a")
        favourite(user, post)
        dismiss(user, post)
    client = staff("delete_post", "delete_user")
    client.post(f"/office/testapp/post/{posts[0].pk}/delete/", {"post": "yes"})
    assert Favourite.objects.count() == 1
    client.post(f"/office/auth/user/{user.pk}/delete/", {"post": "yes"})
    assert not User.objects.filter(pk=user.pk).exists()


def test_favourites_name_only_what_may_be_viewed(staff):
    user, post = UserFactory(username="ada"), PostFactory(title="<Secret>")
    favourite(user, post)
    favourite(UserFactory(username="bob"), post)
    assert staff("view_post").get(FAVOURITES).status_code == 403
    bare = staff("view_favourite").get(FAVOURITES)
    assert "Secret" not in bare.text
    assert ">ada<" not in bare.text
    assert staff("view_favourite").get(FAVOURITES, {"q": "ada"}).context["cl"].result_count == 2
    page = staff("view_favourite", "view_post", "view_user").get(FAVOURITES, {"q": "ada"}).text
    assert f'<a href="/office/testapp/post/{post.pk}/change/">&lt;Secret&gt;</a>' in page
    assert f'<a href="/office/auth/user/{user.pk}/change/">ada</a>' in page
    assert ">bob<" not in page


def test_favourites_cannot_be_changed_or_deleted(admin_client):
    favourite(UserFactory(), PostFactory())
    pk = Favourite.objects.get().pk
    assert admin_client.post(f"{FAVOURITES}{pk}/delete/", {"post": "yes"}).status_code == 404
    admin_client.post(
        FAVOURITES, {"action": "delete_selected", "_selected_action": pk, "post": "yes"}
    )
    assert Favourite.objects.exists()


def test_favourites_of_stale_types_and_missing_items_are_listed(admin_client, monkeypatch):
    monkeypatch.setattr(NewestPaginator, "most_rows", 2)
    stale = ContentType.objects.create(app_label="gone", model="thing")
    Favourite.objects.create(user=UserFactory(), content_type=stale, object_int=1)
    post_type = ContentType.objects.get_for_model(Post)
    Favourite.objects.create(user=UserFactory(), content_type=post_type, object_int=404)
    page = admin_client.get(FAVOURITES).text
    assert all(text in page for text in ["Thing", "Post #404", "Only the newest 2 favourites"])


@pytest.mark.parametrize("url", [TAGS, FAVOURITES])
def test_queries_do_not_grow_with_the_data(admin_client, warm, url):
    def cost_after_adding(size):
        items = [item for make in EVERY_KIND_OF_KEY for item in make.create_batch(size)]
        bulk_tag((item, str(item.pk)) for item in items)
        bulk_favourite((UserFactory(), item) for item in items)
        return len(statements(lambda: admin_client.get(url)))

    assert cost_after_adding(1) == cost_after_adding(10)

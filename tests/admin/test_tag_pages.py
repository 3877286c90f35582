"""The page of a tag's items, and what delete pages say goes with an object."""

from datetime import UTC, datetime

import pytest
from django.utils.html import strip_tags

from django_jaccard_rec.favourites import bulk_favourite, dismiss, favourite
from django_jaccard_rec.models import Favourite, Tag
from django_jaccard_rec.shortcuts import block, pin
from django_jaccard_rec.tags import bulk_tag, tags_of
from tests.factories import BookFactory, PageFactory, PostFactory, ProductFactory, UserFactory
from tests.queries import statements
from tests.testapp.models import Category, Post, Review

pytestmark = pytest.mark.urls("tests.admin.tag_site")


def items_url(site="office"):
    return f"/{site}/jaccard_rec/tag/{Tag.objects.get(name='a').pk}/items/"


def labels(response):
    return [item.label for item in response.context.get("items", [])]


def test_a_tags_items_are_those_that_may_be_viewed(staff):
    items = [PostFactory(title="<post>"), PageFactory(title="page"), ProductFactory(title="hat")]
    bulk_tag([*((item, "a") for item in items), (PostFactory(), "b")])
    assert items_url() in staff("view_tag").get("/office/jaccard_rec/tag/").text
    assert staff("view_post").get(items_url()).status_code == 403
    assert "No item that you may view" in staff("view_tag").get(items_url()).text
    client = staff("view_tag", "view_post", "view_product")
    page = client.get(items_url(), {"model": "testapp.post", "p": "x"}).text
    assert f'<a href="/office/testapp/post/{items[0].pk}/change/">&lt;post&gt;</a>' in page
    assert "Products (1)" in page
    assert labels(client.get(items_url(), {"model": "testapp.product"})) == ["hat"]
    assert "page" not in labels(client.get(items_url(), {"model": "testapp.page"}))
    assert client.get(f"/office/jaccard_rec/tag/{10**30}/items/").status_code == 404


def test_a_tags_items_obey_the_models_admin(staff):
    bulk_tag((PostFactory(title=code, language=code), "a") for code in ["en", "fr", "de"])
    assert labels(staff("view_tag", "view_post").get(items_url("guarded"))) == ["en"]


def test_a_tags_items_are_paged(admin_client):
    Post.objects.bulk_create(Post(title=str(n)) for n in range(205))
    bulk_tag((post, "a") for post in Post.objects.all())
    assert "p=3" in admin_client.get(items_url()).text
    assert labels(admin_client.get(items_url(), {"p": 3})) == list("43210")


@pytest.mark.parametrize("make", [PostFactory, PageFactory, BookFactory])
def test_an_items_delete_page_names_what_goes_with_it(staff, make):
    item, other = make(title="<Rye>"), make(title="Oats")
    ada, name = UserFactory(username="ada"), item._meta.model_name
    for each in (item, other):
        tags_of(each).add("<b>")
        favourite(ada, each)
    pin(item, other)
    block(other, item)
    client = staff(f"delete_{name}", f"view_{name}")
    response = client.get(f"/office/testapp/{name}/{item.pk}/delete/")
    assert not response.context["perms_lacking"]
    for line in [
        *("Tag uses: 1", "Favourites: 1", "Pins and blocks: 2"),
        "“&lt;b&gt;” on &lt;Rye&gt;",
        f"&lt;Rye&gt;, by User #{ada.pk}",
        "Oats, pinned for &lt;Rye&gt;",
        "&lt;Rye&gt;, blocked for Oats",
    ]:
        assert line in strip_tags(response.text)


def test_what_goes_with_an_item_that_goes_by_cascade(admin_client):
    review = Review.objects.create(title="Rye")
    review.tags.add("a")
    selected = {"action": "delete_selected", "_selected_action": [review.pk]}
    assert "Tag uses: 1" in admin_client.post("/office/testapp/post/", selected).text
    category = Category.objects.create(pk=review.pk)
    assert (
        "Tag uses" not in admin_client.get(f"/office/testapp/category/{category.pk}/delete/").text
    )


def test_a_users_delete_page_names_their_favourites(staff):
    ada, page = UserFactory(username="ada"), PageFactory(title="Secret")
    favourite(ada, PostFactory(title="Rye"))
    dismiss(ada, page)
    client = staff("delete_user", "view_user", "view_post")
    text = strip_tags(client.get(f"/office/auth/user/{ada.pk}/delete/").text)
    assert "Rye, by ada" in text
    assert f"Page #{page.pk}, by ada" in text
    assert f"favourite {Favourite.objects.get().pk}" not in text


def test_a_delete_page_stays_small(admin_client, warm):
    post = PostFactory()
    url = f"/office/testapp/post/{post.pk}/delete/"

    def cost_after_adding(fans):
        bulk_favourite((user, post) for user in UserFactory.create_batch(fans))
        return len(statements(lambda: admin_client.get(url)))

    assert cost_after_adding(1) == cost_after_adding(120)
    assert "…and 21 more" in admin_client.get(url).text


def test_favourites_are_in_the_order_of_their_dates(admin_client):
    user, years = UserFactory(), [2021, 2023, 2022]
    bulk_favourite((user, PostFactory(), datetime(year, 1, 1, tzinfo=UTC)) for year in years)
    listed = admin_client.get("/office/jaccard_rec/favourite/").context["cl"].result_list
    assert [row.created.year for row in listed] == [2023, 2022, 2021]

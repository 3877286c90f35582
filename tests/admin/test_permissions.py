import pytest
from django.contrib.auth.models import User

from django_jaccard_rec.models import Override
from django_jaccard_rec.shortcuts import pin
from tests.admin.pages import (
    INDEX,
    RECOMMENDED,
    RELATED,
    RUNS,
    SIMILAR,
    parse,
    press,
    reason,
    rows,
    scores_url,
    section,
    texts,
)
from tests.factories import BookFactory, PostFactory, UserFactory
from tests.reading.helpers import favourites, recompute, tagged
from tests.testapp.models import Book, Post

out_of_bounds = pytest.mark.parametrize("language", ["fr", "de"], ids=["queryset", "object"])


def test_viewing_needs_the_permission_for_lists_and_that_for_the_model(client, staff):
    url = scores_url(PostFactory())
    assert client.get(url).status_code == 302
    for page in [url, INDEX, RUNS]:
        assert staff("view_post").get(page).status_code == 403
    assert staff("view_storedlist").get(url).status_code == 404
    assert not parse(staff("view_storedlist", "view_post").get(url)).css(".rec-panel form")


def test_the_admin_index_links_to_what_may_be_viewed(staff):
    for codename, name in [("view_storedlist", "Scores"), ("view_run", "Runs")]:
        assert texts(parse(staff(codename).get("/admin/")), "#content-main tbody th") == [name]


def test_pinning_needs_its_permission_and_a_csrf_token(staff):
    post, other, viewing = PostFactory(), PostFactory(), ["view_storedlist", "change_post"]
    assert press(staff(*viewing), post, "pin", other.pk).status_code == 403
    careless = staff(*viewing, "change_override", enforce_csrf_checks=True)
    assert press(careless, post, "pin", other.pk).status_code == 403
    assert not Override.objects.exists()


@out_of_bounds
def test_an_item_out_of_bounds_leaves_no_trace(editor, language):
    post = tagged("a rare", title="Own")
    secret = tagged("a rare", title="Secret", body="needle", language=language)
    other = tagged("a", title="Other")
    user = favourites(UserFactory(), secret)
    pin(other, secret)
    recompute()
    assert rows(section(editor, post)) == [("1", "Other")]
    assert len(rows(section(editor, user, RECOMMENDED))) == 2
    pages = [INDEX, scores_url(post), scores_url(other), scores_url(user)]
    for text in ["", "secret", "needle", secret.pk]:
        pages += [f"{INDEX}?model=testapp.post&q={text}", f"{pages[1]}?list={RELATED}&q={text}"]
    for page in pages:
        html = parse(editor.get(page)).html
        assert "Secret" not in html
        assert "rare" not in html
        assert f"post/{secret.pk}/" not in html


@out_of_bounds
def test_an_item_out_of_bounds_answers_as_a_missing_one_does(editor, language):
    post, secret = tagged("a"), tagged("a", language=language)
    fan = favourites(UserFactory(), secret)
    recompute()
    assert reason(section(editor, post)) == "Nothing shared"
    assert reason(section(editor, fan, SIMILAR)) == "No favourites"
    for key in [secret.pk, secret.pk + 1, "x", "9" * 30]:
        assert editor.get(f"{INDEX}testapp.post/{key}/").status_code == 404
        assert editor.get(f"/desk/testapp/post/{key}/scores/").status_code == 404
        assert "was not found" in press(editor, post, "pin", key).text
    assert press(editor, secret, "pin", post.pk).status_code == 404
    assert not Override.objects.exists()


def test_users_out_of_bounds_are_left_out(editor, staff):
    post = PostFactory()
    user, private, _ = (
        favourites(UserFactory(**fields), post)
        for fields in [{}, {"last_name": "Private"}, {"username": "ann"}]
    )
    recompute()
    assert rows(section(editor, user, SIMILAR)) == [("1", "ann")]
    assert editor.get(scores_url(private)).status_code == 404
    assert staff("view_storedlist", "view_post").get(scores_url(user)).status_code == 404
    assert not parse(staff("view_storedlist", "view_user").get(scores_url(user))).css(".rec-list")


def test_a_model_with_no_admin_needs_its_view_permission(editor, staff):
    book, _ = tagged("a", BookFactory), tagged("a", BookFactory, title="Emma")
    recompute(Book)
    assert editor.get(scores_url(book)).status_code == 404
    assert "Books" not in editor.get(INDEX).text
    assert not parse(editor.get(RUNS)).css("#result_list")
    reader = staff("view_storedlist", "view_book")
    assert rows(section(reader, book, "related-testapp-book")) == [("1", "Emma")]


def test_figures_for_a_whole_model_need_the_permission_for_runs(staff):
    page = parse(staff("view_storedlist", "view_post").get(INDEX))
    assert not page.css(".rec-overview")
    assert "Can view run" in page.html


def test_deleting_needs_no_permission_on_this_app(staff):
    post, other, user = tagged("a"), tagged("a"), UserFactory()
    pin(post, other)
    pin(favourites(user, other), post)
    recompute()
    client = staff("delete_post", "delete_user")
    client.post(f"/desk/auth/user/{user.pk}/delete/", {"post": "yes"})
    client.post(f"/desk/testapp/post/{post.pk}/delete/", {"post": "yes"})
    assert not User.objects.filter(pk=user.pk).exists()
    assert list(Post.objects.all()) == [other]

import pytest
from django.contrib.auth.models import User
from django.core.management import call_command
from django.db import connection
from django.test.utils import CaptureQueriesContext
from django.utils import timezone
from selectolax.lexbor import LexborHTMLParser

from blog.models import Post
from django_jaccard_rec.shortcuts import dismiss, favourite, recommended_for

pytestmark = pytest.mark.django_db


def select(client, path, selector):
    response = client.get(path)
    assert response.status_code == 200, path
    return LexborHTMLParser(response.text).css(selector)


def texts(client, path, selector):
    return [" ".join(node.text().split()) for node in select(client, path, selector)]


def publish(title, *tags, **fields):
    post = Post.objects.create(title=title, **{"published_at": timezone.now(), **fields})
    post.tags.set(tags)
    return post


def test_an_empty_blog_has_its_pages(client):
    assert texts(client, "/", ".cards") == ["Nothing has been published yet."]
    assert texts(client, "/for-you/", ".cards") == ["There is nothing to suggest yet."]
    assert texts(client, "/tags/", ".cloud") == [""]


def test_the_list_pages_through_every_published_post_newest_first(client, demo):
    pages = [texts(client, f"/?page={number}", "article h2") for number in range(1, 6)]
    newest = Post.objects.published().order_by("-published_at")
    assert [title for page in pages for title in page] == [post.title for post in newest]


@pytest.mark.parametrize("path", ["/", "/tags/bread/"])
def test_a_longer_list_needs_no_more_queries(admin_client, django_assert_num_queries, path):
    publish("Rye", "bread")
    admin_client.get(path)
    with CaptureQueriesContext(connection) as for_one:
        admin_client.get(path)
    for number in range(11):
        publish(f"Loaf {number}", "bread", f"tag {number}")
    with django_assert_num_queries(len(for_one)):
        assert len(select(admin_client, path, "article button")) == 12


def test_an_article_lists_related_posts_with_reasons(client, demo):
    path = Post.objects.get(title="Your first sourdough loaf").get_absolute_url()
    assert "Why your sourdough is dense" in texts(client, path, ".related h3")
    reasons = texts(client, path, ".related .reason")
    assert len(reasons) == 5
    assert all(reason.startswith("Shared tag") for reason in reasons)


def test_sample_readers_are_recommended_their_own_subject(demo):
    subjects = {"crust": "baking", "sprocket": "cycling", "nebula": "night sky"}
    for handle, tag in subjects.items():
        posts = recommended_for(User.objects.get(username=f"reader-{handle}"), Post)
        assert sum(tag in post.tags.names() for post in posts) >= 3, (handle, posts)


def test_drafts_and_scheduled_posts_are_on_no_page(client, demo):
    hidden = list(Post.objects.exclude(pk__in=Post.objects.published()))
    assert {post.published_at is None for post in hidden} == {True, False}
    for post in hidden:
        post.tags.add("secret")
        favourite(demo, post)
    call_command("recompute_recommendations", verbosity=0)
    client.force_login(demo)

    paths = ["/", "/tags/", "/tags/sourdough/", "/tags/planets/", "/for-you/"]
    near = Post.objects.published().filter(tags__name__in=["rye", "planets", "bike repair"])
    for path in paths + [post.get_absolute_url() for post in near]:
        links = {node.attributes["href"] for node in select(client, path, "a")}
        assert not links & {"/tags/secret/", *(post.get_absolute_url() for post in hidden)}
        assert not any(post.title in client.get(path).text for post in hidden)
    for path in ["/tags/secret/", *(post.get_absolute_url() for post in hidden)]:
        assert client.get(path).status_code == 404
    assert "planets (2)" in texts(client, "/tags/", ".cloud li")


def test_markup_stays_text_and_no_page_has_inline_script_or_style(admin_client, admin_user):
    markup = "<script>alert(1)</script>"
    liked, other = (publish(markup, markup, body=markup) for _ in range(2))
    favourite(admin_user, liked)
    call_command("recompute_recommendations", verbosity=0)
    tag_page = f"/tags/{liked.tags.all()[0].slug}/"
    for path in ["/", "/tags/", tag_page, other.get_absolute_url(), "/for-you/"]:
        assert markup in texts(admin_client, path, "main")[0]
        assert select(admin_client, path, "script:not([src]), style, [style]") == []


def test_a_post_without_a_title_can_still_be_opened(client):
    post = publish("")
    assert texts(client, "/", "article h2 a") == [f"Untitled post {post.pk}"]


@pytest.mark.parametrize(
    ("path", "write"), [("/favourites/", favourite), ("/not-interested/", dismiss)]
)
def test_own_lists_are_paged_newest_first(client, admin_user, path, write):
    assert client.get(path).url == f"/login/?next={path}"
    for number in range(13):
        write(admin_user, publish(f"Loaf {number}"))
    client.force_login(admin_user)
    assert texts(client, path, "article h2") == [f"Loaf {number}" for number in range(12, 0, -1)]
    for last in (2, 3):
        assert texts(client, f"{path}?page={last}", "article h2") == ["Loaf 0"]


def test_a_hidden_tag_and_an_unknown_one_get_the_same_page(client):
    publish("Draft", "secret", published_at=None)
    hidden, unknown = (
        client.get(f"/tags/{slug}/").text.replace(slug, "") for slug in ("secret", "zzz")
    )
    assert hidden == unknown
    assert "There is no such page." in hidden


def test_the_sample_has_trending_posts_and_enough_fans_for_every_post(client, demo):
    assert texts(client, "/", ".trending h3")[0] == "Your first sourdough loaf"
    assert all(post.favourites.count() >= 3 for post in Post.objects.published())


def test_a_renamed_tags_old_address_leads_to_the_new_one(client):
    tag = publish("Rye", "bred").tags.all()[0]
    tag.name = "bread"
    tag.save()
    assert client.get("/tags/bred/").url == "/tags/bread/"


def test_logging_out(admin_client):
    assert admin_client.post("/logout/").url == "/"
    assert "Log in" in texts(admin_client, "/", "nav a")

import re

import pytest
from django.core.exceptions import ImproperlyConfigured
from django.template import TemplateSyntaxError, engines
from django.urls import path
from django.utils.safestring import mark_safe
from django.views.generic import DetailView, TemplateView

from django_jaccard_rec.registry import NotRegistered
from django_jaccard_rec.shortcuts import dismiss, pin
from django_jaccard_rec.views import RecommendedItemsMixin, RelatedItemsMixin
from tests.factories import EVERY_KIND_OF_KEY, PostFactory, ProductFactory, UserFactory
from tests.reading.helpers import change, favourites, hide, recompute, tagged
from tests.testapp.models import Post, Titled

urlpatterns = [path("tags/<slug>/", TemplateView.as_view(), name="tag")]
MARKUP = '"><script>alert(1)</script>'


def links(html):
    return re.findall(r"<a href=[^>]*>(.*?)</a>", html)


def test_related_items_renders_links_in_two_queries(posts, render, django_assert_num_queries):
    with django_assert_num_queries(2):
        html = render("{% related_items post count=3 %}", post=posts[0])
    assert links(html) == ["p1", "p2", "p3"]
    assert f'href="/post/{posts[1].pk}/"' in html
    assert render("{% related_items post %}", post=PostFactory()).strip() == ""


def test_as_hands_over_the_items(posts, render):
    source = "{% related_items post count=2 as found %}{% for p in found %}{{ p }} {% endfor %}"
    assert render(source, post=posts[0]) == "p1 p2 "


def test_the_reader_is_the_requests_user_and_not_the_contexts(posts, render):
    change(posts[1], members_only=True)
    member, source = UserFactory(), "{% related_items post count=1 %}"
    assert links(render(source, member, post=posts[0])) == ["p1"]
    assert links(render(source, post=posts[0], user=member)) == ["p2"]
    assert links(render("{% related_items p count=1 user=None %}", member, p=posts[0])) == ["p2"]
    without_request = engines["django"].from_string("{% load jaccard_rec %}" + source)
    assert links(without_request.render({"post": posts[0]})) == ["p2"]


def test_a_page_of_lists_costs_two_queries(posts, render, django_assert_num_queries):
    source = "{% prefetch_related_items ps %}{% for p in ps %}{% related_items p %}{% endfor %}"
    user = UserFactory()
    with django_assert_num_queries(2):
        assert len(links(render(source, user, ps=posts))) == 20


def test_reasons(posts, render):
    html = render("{% related_items post reasons=True %}", post=posts[0])
    assert "Shared tags: a, b, c, d." in html
    user = favourites(UserFactory(), posts[0])
    html = render('{% recommended_items "testapp.Post" count=2 reasons=True %}', user)
    assert links(html) == ["p1", "p2"]
    assert html.count("Because you favourited “p0”.") == 2


def test_an_item_without_an_address_is_text(posts, render, monkeypatch):
    monkeypatch.delattr(Titled, "get_absolute_url")
    html = render("{% related_items post %}", post=posts[0])
    assert "p1" in html
    assert "<a" not in html


def test_markup_stays_text(render):
    post, _ = (tagged(MARKUP, title=MARKUP) for _ in range(2))
    recompute()
    html = render(
        '{% related_items p reasons=True %}{% recommended_items "testapp.Post" reasons=True %}'
        '{% tag_list p %}{% tag_list "testapp.Post" %}'
        "{% favourite_button p %}{% dismiss_button p %}",
        favourites(UserFactory(), post),
        p=post,
    )
    assert "<script>" not in html
    assert html.count("&quot;&gt;&lt;script&gt;") == 8


def test_a_model_can_have_its_own_template(posts, render, settings, tmp_path):
    folder = tmp_path / "jaccard_rec/testapp/post"
    folder.mkdir(parents=True)
    (folder / "related_items.html").write_text("{{ object }}: {{ items|length }}")
    settings.TEMPLATES = [{**settings.TEMPLATES[0], "DIRS": [tmp_path]}]
    assert render("{% related_items post %}", post=posts[0]) == "p0: 4"
    pin(product := ProductFactory(), ProductFactory(title="other"))
    assert links(render("{% related_items product %}", product=product)) == ["other"]


@pytest.mark.urls(__name__)
def test_tag_list_links_an_objects_tags_and_a_cloud_counts_only_visible_items(posts, render):
    html = render('{% tag_list post url="tag" %}', post=posts[3])
    assert re.findall('href="(.*?)"', html) == ["/tags/a/", "/tags/b/"]
    hide(posts[0])
    html = render('{% tag_list "testapp.Post" %}')
    cloud = re.findall(r'data-weight="(\d)">\s*(\w)\s*<span[^>]*>\((\d)\)', html)
    assert cloud == [("5", "a", "4"), ("4", "b", "3"), ("3", "c", "2"), ("1", "d", "1")]
    html = render('{% tag_list "testapp.Post" count=3 %}')
    assert re.findall(r'data-weight="(\d)"', html) == ["5", "3", "1"]


@pytest.mark.parametrize("factory", EVERY_KIND_OF_KEY)
def test_an_unsaved_object_renders_nothing(factory, render):
    tags = ["related_items", "tag_list", "favourite_button", "dismiss_button"]
    source = "".join(f"{{% {tag} draft %}}" for tag in tags)
    assert render(source, UserFactory(), draft=factory.build()).strip() == ""


def test_twenty_pairs_of_buttons_cost_two_queries(render, django_assert_num_queries):
    posts = PostFactory.create_batch(20)
    user = favourites(UserFactory(), *posts[:3])
    dismiss(user, posts[5])
    source = "{% for p in posts %}{% favourite_button p %}{% dismiss_button p %}{% endfor %}"
    with django_assert_num_queries(2):
        html = render(source, user, posts=posts)
    assert (html.count("<form"), html.count('aria-pressed="true"')) == (40, 4)
    assert html.count("<script") == 1
    with django_assert_num_queries(0):
        assert 'aria-pressed="true"' not in render(source, posts=posts)


def test_a_button_passes_on_the_nonce_and_an_unlocalised_key(render, settings):
    settings.USE_THOUSAND_SEPARATOR = True
    html = render("{% favourite_button p %}", p=PostFactory(id=12345), csp_nonce=mark_safe("n0"))
    assert 'name="key" value="12345"' in html
    assert 'nonce="n0"' in html


@pytest.mark.urls(__name__)
def test_a_button_says_what_it_lacks(render, declare):
    post = PostFactory()
    with pytest.raises(ImproperlyConfigured, match=r'include\("django_jaccard_rec.urls"\)'):
        render("{% favourite_button post %}", post=post)
    template = engines["django"].from_string("{% load jaccard_rec %}{% dismiss_button post %}")
    with pytest.raises(ImproperlyConfigured, match="needs the request"):
        template.render({"post": post})
    declare(Post, favourites="likes__user")
    with pytest.raises(ImproperlyConfigured, match="site's own table"):
        render("{% favourite_button post %}", post=post)


@pytest.mark.parametrize(
    ("source", "error", "message"),
    [
        ("{% related_items %}", TemplateSyntaxError, "obj"),
        ("{% related_items post limit=3 %}", TemplateSyntaxError, "limit"),
        ("{% related_items typo %}", TypeError, "Expected a model instance, got ''"),
        ("{% related_items post count=999 %}", ValueError, "count must be from 0 to 200"),
        ('{% recommended_items "Post" %}', NotRegistered, "app_label.Model"),
        ('{% recommended_items "testapp.Category" %}', NotRegistered, "no recommender"),
    ],
)
def test_bad_arguments_are_named(render, source, error, message):
    with pytest.raises(error, match=message):
        render(source, post=PostFactory())


def test_view_mixins(posts, rf):
    class View(RelatedItemsMixin, RecommendedItemsMixin, DetailView):
        model = Post
        related_items_count = 2
        recommended_items_count = 1

    change(posts[1], members_only=True)
    request = rf.get("/")
    request.user = favourites(UserFactory(), posts[0])
    context = View.as_view()(request, pk=posts[0].pk).context_data
    assert (context["related_items"], context["recommended_items"]) == (posts[1:3], [posts[1]])


def test_the_script_comes_with_the_first_button_that_is_rendered(render):
    source = "{% favourite_button post as on %}{% favourite_button post %}{% dismiss_button post %}"
    assert render(source, post=PostFactory()).count("buttons.js") == 1

import pytest
from jinja2 import Environment, TemplateSyntaxError

from tests.factories import UserFactory
from tests.reading.helpers import change, crowd, favourites, recompute

EXTENSIONS = ["django_jaccard_rec.contrib.jinja2.RecommendationsExtension"]


@pytest.fixture
def request_(rf):
    request = rf.get("/")
    request.user = UserFactory()
    return request


def jinja(source, **options):
    return Environment(extensions=EXTENSIONS, autoescape=True, **options).from_string(source)


def test_it_renders_what_the_django_tag_does_under_any_delimiters(posts, render):
    change(posts[1], title="<b>")
    template = jinja("<% related_items post %>", block_start_string="<%", block_end_string="%>")
    html = template.render(post=posts[0])
    assert html == render("{% related_items post %}", post=posts[0])
    assert ">&lt;b&gt;</a>" in html


@pytest.mark.parametrize("options", ["count=1+1 reasons=True", ", count=2, reasons=true"])
def test_options_and_as(posts, request_, options):
    change(posts[1], members_only=True)
    template = jinja(f"{{% related_items posts[0] {options} as found %}}{{{{ found|join(' ') }}}}")
    assert template.render(posts=posts) == "p2 p3"
    assert template.render(posts=posts, request=request_) == "p1 p2"


def test_the_other_tags(posts, request_, django_assert_num_queries):
    favourites(request_.user, posts[0])
    source = '{% recommended_items "testapp.Post" %}{% favourite_button p %}{% tag_list p %}'
    html = jinja(source).render(p=posts[0], request=request_)
    for expected in (">p1</a>", 'aria-pressed="true"', "csrfmiddlewaretoken", "jaccard-rec-tags"):
        assert expected in html
    source = "{% prefetch_related_items ps %}{% for p in ps %}{% related_items p %}{% endfor %}"
    with django_assert_num_queries(2):
        assert jinja(source).render(ps=posts).count("<li") == 20


def test_history_and_popular_items(posts):
    crowd(posts[4])
    recompute()
    source = '{% recommended_from keys model="testapp.Post" count=1 reasons=True %}'
    assert "Because you read “p0”." in jinja(source).render(keys=[posts[0].pk])
    assert ">p4</a>" in jinja('{% popular_items "testapp.Post" days=7 %}').render()


def test_a_malformed_tag_is_a_syntax_error():
    with pytest.raises(TemplateSyntaxError):
        jinja("{% related_items post 3 %}")

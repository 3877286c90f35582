import pytest
from django.contrib.auth.models import AnonymousUser
from django.views.generic import DetailView

from django_jaccard_rec.features import Tags
from django_jaccard_rec.shortcuts import pin, popular_items, recommended_for, related_items
from django_jaccard_rec.views import RecommendedItemsMixin
from tests.factories import PostFactory, ProductFactory, UserFactory
from tests.reading.helpers import change, crowd, favourites, recompute, tagged
from tests.testapp.models import Category, Post, Product


@pytest.fixture
def liked(declare):
    """An English and a French post, both popular."""
    declare(Post, features=[Tags()], partition_by=["language"])
    posts = [PostFactory(title=code, language=code) for code in ("en", "fr")]
    crowd(*posts)
    recompute()
    return posts


@pytest.mark.parametrize(
    "queryset", [None, Post.objects.only("title"), Post.objects.filter(published=True)]
)
def test_no_popular_items_are_given_until_the_call_names_a_partition(liked, queryset):
    assert recommended_for(None, Post, queryset=queryset) == []
    assert recommended_for(UserFactory(), Post, queryset=queryset) == []
    assert popular_items(Post, queryset=queryset) == []


@pytest.mark.parametrize("condition", [{"language": "fr"}, {"title__startswith": "f"}])
def test_a_queryset_names_the_partition_that_all_its_items_are_in(liked, condition):
    assert recommended_for(None, Post, queryset=Post.objects.filter(**condition)) == liked[1:]


def test_a_partition_with_nothing_popular_still_counts_as_another(declare):
    declare(Post, features=[Tags()], partition_by=["category"])
    crowd(PostFactory(category=Category.objects.create()))
    PostFactory(category=None)
    recompute()
    assert popular_items(Post, queryset=Post.objects.filter(published=True)) == []


def test_an_object_names_its_partition_for_any_reader(liked):
    page, user = PostFactory(language="fr"), favourites(UserFactory(), PostFactory())
    assert recommended_for(user, Post) == liked[:1]
    assert recommended_for(user, Post, within=page) == liked[1:]
    assert popular_items(Post, within=page) == liked[1:]
    with pytest.raises(ValueError, match="is in no partition of testapp"):
        popular_items(Post, within=ProductFactory())


def test_a_tenant_names_its_partition(declare):
    declare(Post, features=[Tags()], partition_by=["category"])
    posts = [PostFactory(category=Category.objects.create()) for _ in range(2)]
    crowd(*posts)
    recompute()
    assert popular_items(Post, within=posts[1].category) == posts[1:]


@pytest.mark.parametrize("tag", ["recommended_items", "popular_items"])
@pytest.mark.parametrize("variable", ["page", "object", "post"])
def test_tags_take_the_partition_from_the_page(liked, render, tag, variable):
    def titles(options="", **context):
        source = f'{{% {tag} "testapp.Post" {options} as items %}}{{{{ items|join:"," }}}}'
        return render(source, english=Post.objects.filter(language="en"), **context)

    page = {variable: PostFactory(language="fr")}
    assert (titles(), titles(**page), titles("queryset=english", **page)) == ("", "fr", "en")
    assert titles(**{variable: UserFactory()}) == titles(**{variable: Post()}) == ""


def test_the_mixin_takes_the_partition_from_its_object(liked, rf):
    view = type("View", (RecommendedItemsMixin, DetailView), {"model": Post}).as_view()
    request = rf.get("/")
    request.user = AnonymousUser()
    response = view(request, pk=PostFactory(language="fr").pk)
    assert response.context_data["recommended_items"] == liked[1:]


def test_a_move_through_a_relation_takes_entries_and_pins_out_at_once(declare):
    declare(Post, features=[Tags()], partition_by=["category__title"])
    here, moving = (Category.objects.create(title="shop") for _ in range(2))
    post, stayed = (tagged("a", category=here) for _ in range(2))
    _, pinned = (tagged("a", category=moving) for _ in range(2))
    user = favourites(UserFactory(), post)
    recompute()
    pin(post, pinned)
    pin(user, pinned)
    assert len(related_items(post)) == len(recommended_for(user, Post)) == 3
    change(moving, title="intranet")
    assert related_items(post) == recommended_for(user, Post) == [stayed]


def test_lists_of_another_model_keep_to_the_partition(declare):
    options = {"features": [Tags()], "partition_by": ["title"]}
    declare(Product, **options)
    declare(Post, relates_to=[Product], pad_related=True, **options)
    post = tagged("a", title="x")
    stayed, moved = (tagged("a", ProductFactory, title="x") for _ in range(2))
    crowd(moved)
    recompute(Post, Product)
    change(moved, title="y")
    assert related_items(post, model=Product) == [stayed]

import pytest
from rest_framework import routers, serializers, viewsets
from rest_framework.permissions import DjangoModelPermissionsOrAnonReadOnly
from rest_framework.test import APIClient

from django_jaccard_rec.contrib.drf import RecommendationsMixin, TaggedSerializerMixin
from django_jaccard_rec.features import Values
from django_jaccard_rec.limits import MAX_TAG_LENGTH
from django_jaccard_rec.models import Dismissal, Favourite
from django_jaccard_rec.shortcuts import tags_of
from tests.factories import PostFactory, UserFactory
from tests.reading.helpers import change, crowd, favourites, hide, recompute
from tests.testapp.models import Book, Post

TOO_LONG = "x" * (MAX_TAG_LENGTH + 1)

pytestmark = pytest.mark.urls(__name__)


class PostSerializer(TaggedSerializerMixin, serializers.ModelSerializer):
    class Meta:
        model = Post
        fields = ["id", "title", "tags"]


class BookSerializer(PostSerializer):
    class Meta(PostSerializer.Meta):
        model = Book


class PostViewSet(RecommendationsMixin, viewsets.ModelViewSet):
    queryset = Post.objects.prefetch_related("tags")
    serializer_class = PostSerializer
    permission_classes = [DjangoModelPermissionsOrAnonReadOnly]
    allow_reasons = True


class DefaultViewSet(RecommendationsMixin, viewsets.GenericViewSet):
    queryset = Post.objects.all()
    serializer_class = PostSerializer


class BookViewSet(viewsets.ModelViewSet):
    queryset = Book.objects.all()
    serializer_class = BookSerializer


router = routers.SimpleRouter()
router.register("posts", PostViewSet)
router.register("default", DefaultViewSet, basename="default")
router.register("books", BookViewSet)
urlpatterns = router.urls


@pytest.fixture
def api():
    return APIClient()


def titles(response):
    return [entry["title"] for entry in response.json()]


def test_related_obeys_visibility_though_the_viewset_does_not(api, posts):
    hide(posts[1])
    change(posts[2], members_only=True)
    url = f"/posts/{posts[0].pk}/related/"
    assert titles(api.get(url)) == ["p3", "p4"]
    api.force_authenticate(UserFactory())
    (entry,) = api.get(url, {"count": 1, "reasons": "true"}).json()
    assert entry.pop("rec_score") > 0
    assert entry == {
        "id": posts[2].pk,
        "title": "p2",
        "tags": ["a", "b", "c"],
        "rec_source": "similar",
        "rec_reason": "Shared tags: a, b, c.",
    }


def test_recommended(api, posts):
    assert titles(api.get("/posts/recommended/")) == []
    api.force_authenticate(favourites(UserFactory(), posts[0]))
    hide(posts[1])
    assert titles(api.get("/posts/recommended/", {"count": 2, "reasons": 1})) == ["p2", "p3"]


def test_a_caller_cannot_get_reasons_unless_the_viewset_allows_them(api, posts):
    api.force_authenticate(favourites(UserFactory(), posts[0]))
    for action in (f"{posts[0].pk}/related", "recommended", "recommended_from"):
        options = {"reasons": "true", "history": posts[0].pk}
        assert "rec_reason" in api.get(f"/posts/{action}/", options).json()[0]
        assert "rec_reason" not in api.get(f"/default/{action}/", options).json()[0]


def test_recommended_from_takes_keys_and_skips_junk(api, posts):
    url, keys = "/posts/recommended_from/", [posts[0].pk, "junk", posts[1].pk]
    for history in (keys, ", ".join(map(str, keys))):
        assert titles(api.get(url, {"history": history})) == ["p2", "p3", "p4"]
    entry = api.get(url, {"history": posts[0].pk, "reasons": 1}).json()[0]
    assert entry["rec_reason"] == "Because you read “p0”."
    assert api.get(url).json() == []
    assert api.get(url, {"history": [*range(201)]}).status_code == 400


def test_popular(api, posts):
    crowd(posts[2])
    recompute()
    assert titles(api.get("/posts/popular/")) == titles(api.get("/posts/popular/?days=7")) == ["p2"]
    assert list(api.get("/posts/popular/?days=0").json()) == ["days"]


def test_a_named_list(api, posts, declare):
    declare(Post, name="titled", features=[Values("title")])
    PostFactory(title="p0")
    recompute()
    url = f"/posts/{posts[0].pk}/related/"
    assert titles(api.get(url, {"name": "titled", "reasons": 1})) == ["p0"]
    response = api.get(url, {"name": "other"})
    assert (response.status_code, response.json()) == (400, {"name": ["There is no such list."]})


@pytest.mark.parametrize("count", ["x", -1, 201])
def test_a_bad_count_is_a_400(api, count):
    response = api.get("/posts/recommended/", {"count": count})
    assert (response.status_code, list(response.json())) == (400, ["count"])


@pytest.mark.parametrize(("action", "table"), [("favourite", Favourite), ("dismiss", Dismissal)])
def test_any_logged_in_reader_can_write(api, action, table):
    url = f"/posts/{PostFactory().pk}/{action}/"
    assert api.post(url).status_code == 403
    api.force_authenticate(UserFactory())
    for send, active in [(api.post, True), (api.post, True), (api.delete, False)]:
        assert send(url).json() == {"active": active}
        assert table.objects.count() == active


@pytest.mark.parametrize(
    ("method", "action"), [("get", "related"), ("post", "favourite"), ("post", "dismiss")]
)
def test_a_hidden_item_answers_as_a_missing_one(api, method, action):
    api.force_authenticate(UserFactory())
    keys = PostFactory(published=False).pk, 987654
    hidden, missing = (getattr(api, method)(f"/posts/{key}/{action}/") for key in keys)
    assert (hidden.status_code, hidden.content) == (404, missing.content)


@pytest.mark.parametrize("format", ["json", "multipart"])
def test_input_without_tags_leaves_them_alone(api, format):
    created = api.post("/books/", {"tags": ["B", " b ", "a", ""]}, format=format).json()
    assert created["tags"] == ["a", "B"]
    url = f"/books/{created['id']}/"
    for send in (api.patch, api.put):
        assert send(url, {"title": "New"}, format=format).json()["tags"] == ["a", "B"]
    assert api.patch(url, {"tags": "c, d e"}, format="json").json()["tags"] == ["c", "d e"]
    api.patch(url, {"tags": []}, format="json")
    assert tags_of(Book.objects.get()).names() == []


@pytest.mark.parametrize("tags", [[TOO_LONG], TOO_LONG, ["a\x00"], [["a"]], {"a": 1}, None])
def test_bad_tags_are_a_400_and_save_nothing(api, tags):
    response = api.post("/books/", {"tags": tags}, format="json")
    assert (response.status_code, list(response.json())) == (400, ["tags"])
    assert not Book.objects.exists()

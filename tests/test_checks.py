import pytest
from django.core import checks
from django.core.exceptions import ImproperlyConfigured
from django.db import models
from django.test.utils import isolate_apps

from django_jaccard_rec.features import Fans, Feature, Tags, Together, Values, Words
from django_jaccard_rec.recommenders import Recommender, Scoring, register
from django_jaccard_rec.registry import NotRegistered, recommender_for
from tests.testapp.models import Category, Post, Product, Review


def found():
    problems = checks.run_checks(tags=["jaccard_rec"])
    assert all(problem.hint for problem in problems)
    return [problem.id.removeprefix("jaccard_rec.") for problem in problems]


def test_sound_declarations_pass_without_a_query(declare):
    declare(
        Post,
        features=[
            Tags(weight=2),
            Words("title", "category__title", language="pt-BR"),
            Values("category", "authors__date_joined__year", "tags__name", "pk"),
            Fans(),
        ],
        partition_by=["language", "category__published"],
        favourites="likes__user",
        relates_to=["testapp.Product"],
    )
    assert found() == []


@pytest.mark.parametrize(
    ("attributes", "expected"),
    [
        ({"get_queryset": Recommender.get_queryset}, "E001"),
        ({"features": []}, "E003"),
        ({"features": [Tags]}, "E003"),
        ({"features": Tags()}, "E003"),
        ({"features": [Words("titel")]}, "E004"),
        ({"features": [Words()]}, "E004"),
        ({"features": [Words(["title", "body"])]}, "E004"),
        ({"features": [Values("category__nothing")]}, "E004"),
        ({"features": [Values("title__nothing")]}, "E004"),
        ({"partition_by": ["tongue"]}, "E004"),
        ({"features": [Tags(weight=0)]}, "E005"),
        ({"features": [Tags(weight="2")]}, "E005"),
        ({"features": [Tags(weight=float("nan"))]}, "E005"),
        ({"features": [Words("category")]}, "E006"),
        ({"features": [Words("title", language="klingon")]}, "E006"),
        ({"features": [Words("title", min_length=0)]}, "E006"),
        ({"partition_by": "language"}, "E007"),
        ({"partition_by": ["authors"]}, "E007"),
        ({"favourites": "likes"}, "E008"),
        ({"favourites": "likes__nobody"}, "E008"),
        ({"relates_to": "testapp.Product"}, "E009"),
        ({"relates_to": [Category]}, "E009"),
        ({"relates_to": [Product], "features": [Values("language")]}, "E009"),
        ({"date_field": "title"}, "E013"),
        ({"date_field": "authors__date_joined"}, "E013"),
        ({"same_as": "nothing"}, "E013"),
        ({"same_as": ["category"]}, "E013"),
        ({"features": [Feature()]}, "E003"),
        ({"favourites": Together("likes")}, "E008"),
        ({"stored": 0}, "E010"),
        ({"scoring": {"shrink": 1}}, "E011"),
    ],
)
def test_each_mistake_has_its_id(declare, attributes, expected):
    declare(Post, **attributes)
    assert found() == [expected]


def test_a_bad_setting_about_visits_has_its_id(settings):
    settings.JACCARD_REC_VISIT_DAYS = "90"
    assert found() == ["E014"]


def test_partitions_across_models_must_line_up(declare):
    declare(Product, partition_by=["title", "published"])
    declare(Post, partition_by=["language"], relates_to=[Product])
    assert found() == ["E009"]


@isolate_apps("tests.testapp")
def test_a_composite_key_is_refused(declare):
    class Line(models.Model):  # noqa: DJ008
        pk = models.CompositePrimaryKey("order", "number")
        order = models.IntegerField()
        number = models.IntegerField()

        class Meta:
            app_label = "testapp"

    declare(Line)
    assert found() == ["E002"]


def test_bad_constants_name_themselves():
    with pytest.raises(ValueError, match=r"Scoring\.shrink must be a number from 0"):
        Scoring(shrink=-1)
    with pytest.raises(ValueError, match=r"Scoring\.neighbours must be None or"):
        Scoring(neighbours=0)


def test_registering_wrongly_says_how():
    with pytest.raises(ImproperlyConfigured, match=r"Write @register\(Post\)"):
        register("testapp.Post")
    with pytest.raises(ImproperlyConfigured, match="already served by PostRecommender"):
        register(Post)(Recommender)
    with pytest.raises(ImproperlyConfigured, match="letters, digits"):
        register(Post, name="also bought")


def test_a_child_is_served_by_its_parents_recommender():
    assert recommender_for(Review) is recommender_for(" testapp.post ")


@pytest.mark.parametrize(
    ("label", "message"),
    [("Post", "Write it as app_label.Model"), ("testapp.Category", r"@register\(Category\)")],
)
def test_a_wrong_label_names_the_fix_and_the_choices(label, message):
    with pytest.raises(NotRegistered, match=f"{message}.*testapp.Post"):
        recommender_for(label)

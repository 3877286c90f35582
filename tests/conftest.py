import pytest
from hypothesis import HealthCheck, settings

from django_jaccard_rec.recommenders import Recommender
from django_jaccard_rec.registry import recommenders

settings.register_profile(
    "seeded", derandomize=True, deadline=None, database=None, suppress_health_check=HealthCheck
)
settings.load_profile("seeded")


@pytest.fixture
def declare(monkeypatch):
    """Replace a model's recommender for one test: `declare(Post, PlainRecommender, stored=3)`."""

    def declare(model, base=Recommender, **attributes):
        attributes.setdefault("get_queryset", lambda self: model.objects.filter(published=True))
        recommender = type(f"{model.__name__}Recommender", (base,), attributes)(model)
        monkeypatch.setitem(recommenders, model, recommender)
        return recommender

    return declare

import pytest

from django_jaccard_rec.checks.privacy import check_behaviour_in_values
from django_jaccard_rec.features import Values
from django_jaccard_rec.recommenders import PlainRecommender
from tests.testapp.models import Post


@pytest.mark.parametrize("path", ["likes__user", "likes__user__email", "lines__order"])
def test_values_that_look_like_behaviour_are_pointed_to_together(declare, path):
    declare(Post, features=[Values("authors", "category", "citations__target__authors", path)])
    (warning,) = check_behaviour_in_values()
    assert (warning.id, warning.is_serious()) == ("jaccard_rec.W016", False)
    assert f"Together({path!r})" in warning.hint
    declare(Post, PlainRecommender, features=[Values(path)])
    assert check_behaviour_in_values() == []

"""A site's own feature, through every interface."""

import subprocess
import sys

import pytest
from django.core import checks
from django.db.models import Q

from django_jaccard_rec.explanations.building import inspect_list
from django_jaccard_rec.features import Feature, Together
from django_jaccard_rec.models import Run
from django_jaccard_rec.shortcuts import explain, related_items, score_unsaved
from tests.factories import PostFactory, ProductFactory
from tests.pipeline.helpers import recompute
from tests.testapp.models import Post, Product

pytestmark = pytest.mark.django_db


class Initials(Feature):
    lookups = ["title"]

    def __init__(self, named=False, pick=min):
        self.named, self.pick, self.skipped = named, pick, {"a", "an", "the"}

    def terms_of(self, obj):
        return [word[0] for word in obj.title.split() if word not in self.skipped]


@pytest.mark.parametrize(
    ("named", "reason"), [(True, "In common: R, L."), (False, "2 details in common.")]
)
def test_it_is_checked_scored_and_explained(declare, named, reason):
    declare(Post, features=[Initials(named)])
    post, alike, _ = (PostFactory(title=title) for title in ["Rye Loaf", "Red Lentils", "Tea"])
    assert checks.run_checks(tags=["jaccard_rec"]) == []
    recompute("testapp.Post")
    assert related_items(post) == [alike]
    assert score_unsaved(Post(title="Leeks Roasted")) == [alike, post]  # The newest first.
    assert str(explain(post, alike)) == reason
    (part,) = inspect_list(post).entries[0].explanation.parts
    assert (part.label, part.shared) == ("Initials (title)", ("R", "L"))


def test_it_is_compared_across_models(declare):
    declare(Product, features=[Initials()])
    declare(Post, features=[Initials()], relates_to=[Product])
    post, product = PostFactory(title="Rye"), ProductFactory(title="Rolling pin")
    recompute("testapp.Post")
    assert related_items(post, model=Product) == [product]


def test_only_another_declaration_brings_a_full_run(declare):
    PostFactory(title="Rye")
    for skipped, full in [({"a"}, True), ({"a"}, False), ({"b"}, True)]:
        feature = Initials(pick=lambda: None)
        feature.skipped = skipped
        declare(Post, features=[feature])
        PostFactory(title="Rolls")
        recompute("testapp.Post", changed=True)
        assert Run.objects.latest("pk").full is full


def fingerprints():
    where = Q(likes__user__username__in={"ada", "grace", "edsger", "alan"})
    return [
        Initials(pick=object()).fingerprint(),
        Together("likes__user", where=where).fingerprint(),
    ]


def test_fingerprints_are_the_same_in_another_process():
    script = f"import django; django.setup(); from {__name__} import *; print(fingerprints())"
    assert (
        subprocess.check_output([sys.executable, "-c", script], text=True) == f"{fingerprints()}\n"
    )

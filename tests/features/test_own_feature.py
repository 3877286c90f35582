"""A site's own feature, as the docs give it, through every interface."""

import json
import subprocess
import sys
from io import StringIO
from itertools import chain

import pytest
from django.core import checks
from django.core.management import call_command
from django.db.models import Q

from django_jaccard_rec.features import Feature, Together
from django_jaccard_rec.models import Run
from django_jaccard_rec.shortcuts import explain, pin, related_items, score_unsaved
from tests.admin.pages import section, texts
from tests.docs.pages import CHECKOUT, stages_of
from tests.factories import PostFactory, ProductFactory
from tests.pipeline.helpers import recompute
from tests.testapp.models import Post, Product

pytestmark = pytest.mark.django_db


class Initials(Feature):
    lookups = ["title"]

    def __init__(self, pick=min):
        self.pick, self.skipped = pick, {"a", "an", "the"}

    def terms_of(self, obj):
        return [word[0] for word in obj.title.split() if word not in self.skipped]


def documented_feature():
    samples = chain(*stages_of(CHECKOUT / "docs/recommenders.md"))
    (code,) = (sample.code for sample in samples if sample.file == "blog/features.py")
    exec(code, names := {"__name__": "blog.features"})
    return names["LinkedSites"]()


@pytest.fixture
def linking(declare):
    """The feature, a post, one that links to both its sites, and one that links to one of them."""
    declare(Post, features=[feature := documented_feature()])
    bodies = [
        "See https://www.Python.org/doc and http://sqlite.org.",
        '<a href="https://sqlite.org/">This</a> and https://python.org',
        "Only https://python.org",
        "No link to python.org",
    ]
    post, both, one, _ = (PostFactory(body=body) for body in bodies)
    recompute("testapp.Post")
    return feature, post, both, one


def test_it_is_checked(declare):
    declare(Post, features=[feature := documented_feature()])
    assert checks.run_checks(tags=["jaccard_rec"]) == []
    feature.lookups = ["text"]
    assert [error.id for error in checks.run_checks(tags=["jaccard_rec"])] == ["jaccard_rec.E004"]


def test_it_is_scored_and_its_edits_are_followed(linking):
    _, post, both, one = linking
    assert related_items(post) == [both, one]
    assert score_unsaved(Post(body="https://sqlite.org/lang.html")) == [both, post]
    both.body = "Nothing now."
    both.save()
    recompute("testapp.Post", changed=True)
    assert not Run.objects.latest("pk").full
    assert related_items(post) == [one]


@pytest.mark.urls("tests.contrib.test_drf")
@pytest.mark.parametrize(
    ("named", "reason"),
    [(True, "In common: python.org, sqlite.org."), (False, "2 details in common.")],
)
def test_readers_are_told_why(linking, render, client, named, reason):
    feature, post, both, _ = linking
    feature.named = named
    assert str(explain(post, both)) == reason
    assert reason in render("{% related_items post reasons=True %}", post=post)
    first, _ = client.get(f"/posts/{post.pk}/related/?reasons=true").json()
    assert (first["id"], first["rec_reason"]) == (both.pk, reason)


@pytest.mark.urls("tests.admin.site")
def test_staff_see_its_terms_even_if_readers_do_not(linking, admin_client):
    feature, post, _, _ = linking
    feature.named = False
    first, _ = texts(section(admin_client, post), ".rec-part")
    assert "Linked sites (body)" in first
    assert "python.org, sqlite.org" in first


def test_it_is_evaluated(declare):
    declare(Post, features=[documented_feature()])
    for site in range(60):
        pin(*PostFactory.create_batch(2, body=f"https://site-{site}.example/"))
    call_command(
        "evaluate_recommendations", "testapp.Post", pins=True, json=True, stdout=(out := StringIO())
    )
    assert json.loads(out.getvalue())["testapp.Post"]["links"]["results"]["yours"]["recall"] == 1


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

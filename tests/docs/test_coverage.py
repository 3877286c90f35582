"""The docs' links lead somewhere, and the reference names all that is public."""

import re
from ast import literal_eval
from dataclasses import fields
from inspect import signature

import pytest
from django.core.management import load_command_class

from django_jaccard_rec import features, limits, shortcuts, urls
from django_jaccard_rec.recommenders import Recommender, Scoring
from django_jaccard_rec.templatetags.jaccard_rec import register
from tests.docs.pages import CHECKOUT

REFERENCE = (CHECKOUT / "docs/reference.md").read_text(encoding="utf-8")
SOURCE = "".join(
    path.read_text(encoding="utf-8") for path in CHECKOUT.glob("django_jaccard_rec/**/*.py")
)
FUNCTIONS = [name for name in shortcuts.__all__ if name[1:] not in shortcuts.__all__]


def prose_of(page):
    return re.sub(r"^```.*?^```$", "", page.read_text(encoding="utf-8"), flags=re.M | re.S)


def anchors_of(page):
    headings = re.findall(r"^#+ (.*)", prose_of(page), re.M)
    return {re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings}


def missing_from(text, names):
    return [name for name in names if not re.search(rf"(?<!\w){re.escape(name)}(?!\w)", text)]


@pytest.mark.parametrize(
    "page", sorted([*CHECKOUT.glob("*.md"), *CHECKOUT.glob("docs/*.md")]), ids=lambda p: p.name
)
def test_links_lead_somewhere(page):
    for path, anchor in re.findall(r"\]\(([^):#]*)#?([^):]*)\)", prose_of(page)):
        target = page.parent / path if path else page
        assert target.exists()
        assert not anchor or anchor in anchors_of(target), path


def test_the_reference_has_every_public_name():
    names = [
        *FUNCTIONS,
        *features.__all__,
        *Recommender.__annotations__,
        *register.tags,
        *(pattern.name for pattern in urls.urlpatterns),
        *filter(str.isupper, vars(limits)),
        *re.findall(r"JACCARD_REC_[A-Z_]+", SOURCE),
        *re.findall(r"jaccard_rec\.([EW]\d{3})", SOURCE),
        *(f"E{number:0>3}" for number in re.findall(r"yield (\d+), ", SOURCE)),
    ]
    assert missing_from(REFERENCE, names) == []


@pytest.mark.parametrize("name", ["recompute_recommendations", "evaluate_recommendations"])
def test_the_reference_has_every_option(name):
    own, usual = (
        set(re.findall(r"--[a-z-]+", command.create_parser("", name).format_usage()))
        for command in (
            load_command_class("django_jaccard_rec", name),
            load_command_class("django.core", "check"),
        )
    )
    assert missing_from(REFERENCE, own - usual - {"--skip-checks"}) == []


def test_the_reference_gives_true_signatures():
    documented = dict(re.findall(r"`(\w+)\(([^`]*)\)`", REFERENCE)[::-1])
    for name in documented.keys() & FUNCTIONS:
        written = re.findall(r"(?:^|, )(\w+)", documented[name])
        parameters = signature(getattr(shortcuts, name)).parameters
        assert [p for p in written if p != "name"] == [p for p in parameters if p != "name"]


def test_every_constant_is_given_with_its_default():
    page, documented = prose_of(CHECKOUT / "docs/scores.md"), {}
    for names, defaults in re.findall(r"^\| (`.*?`) \| (.*?) \|", page, re.M):
        if not names.startswith("`Scoring`"):
            values = ["None"] if defaults.startswith("estimated") else defaults.split(", ")
            documented |= zip(names.replace("`", "").split(", "), values, strict=True)
    assert {
        name: literal_eval(value.strip("`").replace(",", "")) for name, value in documented.items()
    } == {field.name: field.default for field in fields(Scoring)}

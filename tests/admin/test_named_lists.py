import pytest
from django.core.management import call_command

from django_jaccard_rec.db.keys import type_id
from django_jaccard_rec.features import Tags, Values
from django_jaccard_rec.models import Run
from django_jaccard_rec.shortcuts import related_items
from tests.admin.pages import INDEX, RELATED, RUNS, parse, press, rows, scores_url, section, texts
from tests.factories import UserFactory
from tests.reading.helpers import tagged
from tests.testapp.models import Post

NAMED = f"{RELATED}-spoken"


@pytest.fixture
def trio(declare):
    declare(Post, features=[Tags()])
    declare(Post, name="spoken", features=[Values("language")])
    posts = [
        tagged(tag, title=title, language=language)
        for tag, title, language in [("a", "Own", "it"), ("a", "Tag", "en"), ("b", "Tongue", "it")]
    ]
    call_command("recompute_recommendations", "testapp.Post", "testapp.Post:spoken", verbosity=0)
    return posts


def test_each_list_has_its_own_entries_and_pins(editor, trio):
    own, by_tag, by_language = trio
    page = parse(press(editor, own, "pin", by_tag.pk, NAMED))
    assert texts(page, ".rec-list h2") == ["Related posts", "Related posts (spoken)"]
    assert rows(page.css_first(f"#{RELATED}")) == [("1", "Tag")]
    assert rows(page.css_first(f"#{NAMED}")) == [("–", "Tag", "pinned"), ("1", "Tongue")]
    assert related_items(own, name="spoken") == [by_tag, by_language]
    titles = texts(parse(editor.get(scores_url(UserFactory()))), ".rec-list h2")
    assert "Recommended posts (spoken)" in titles


def test_staff_are_told_the_values_that_readers_are_not(editor, trio):
    assert texts(section(editor, trio[0], NAMED), ".rec-part")[0].endswith(" it")


def test_each_list_has_its_own_overview_and_runs(editor, trio):
    Run.objects.create(model_id=type_id(Post), name="spoken", status=Run.Status.FAILED)
    Run.objects.create(model_id=type_id(Post), name="removed", status=Run.Status.FAILED)
    found = texts(parse(editor.get(INDEX)), ".rec-overview h2, .rec-state")
    assert found == ["Posts", "succeeded", "Posts (spoken)", "failed"]
    assert len(texts(parse(editor.get(RUNS)), ".field-model_name")) == 3
    named = parse(editor.get(RUNS, {"of": "testapp.post:spoken"}))
    assert texts(named, ".field-model_name") == ["Post (spoken)"] * 2

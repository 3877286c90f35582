import pytest

from django_jaccard_rec.features import Tags
from django_jaccard_rec.models import RunResult
from django_jaccard_rec.recommenders import Scoring
from django_jaccard_rec.shortcuts import block, recommended_from
from tests.factories import PostFactory
from tests.reading.helpers import change, hide, recompute, tagged
from tests.testapp.models import Post


@pytest.fixture
def pairs(declare):
    declare(Post, features=[Tags()])
    posts = [tagged(names, title=f"{names}{n}") for names in ("bread", "bikes") for n in (1, 2)]
    recompute()
    return posts


def test_the_newest_weighs_most_and_a_return_makes_an_item_new(pairs):
    loaf, rye, bike, tyre = pairs
    assert recommended_from([loaf, bike]) == [tyre, rye]
    assert recommended_from([loaf, bike, loaf]) == [rye, tyre]


@pytest.mark.parametrize(("declared", "expected"), [(None, 0.25), (0.5, 0.5)])
def test_the_fading_is_the_declared_one_or_else_the_runs(pairs, declare, declared, expected):
    declare(Post, features=[Tags()], scoring=Scoring(history_fading=declared))
    RunResult.objects.update(estimates={"history_fading": 0.25})
    newer, older = recommended_from(pairs[::2])
    assert older.rec_score / newer.rec_score == pytest.approx(expected)


def test_keys_of_any_kind_are_taken_and_junk_is_skipped(make):
    one, other = tagged("a", make), tagged("a", make)
    model = type(one)
    recompute(model)
    junk = [None, "", "nothing", "\x00", "\ud800", 2**70, "9" * 5000, 1.5, ["x"], make.build()]
    assert recommended_from([one.pk], model) == [other]
    assert recommended_from([*junk, str(one.pk), *junk], model._meta.label) == [other]
    assert recommended_from(junk, model) == recommended_from(None) == []


def test_keys_need_their_model():
    with pytest.raises(TypeError, match="Keys need their model"):
        recommended_from([PostFactory().pk])
    with pytest.raises(TypeError, match="list or QuerySet"):
        recommended_from("12", Post)


def test_hidden_and_deleted_history_is_skipped(pairs, render):
    loaf, rye, bike, _ = pairs
    keys = [loaf.pk, bike.pk]
    hide(bike)
    assert recommended_from(keys, Post) == [rye]
    html = render('{% recommended_from keys model="testapp.Post" reasons=True %}', keys=keys)
    assert "Because you read “bread1”." in html
    assert "bikes" not in html
    loaf.delete()
    assert recommended_from(keys, Post) == recommended_from([loaf]) == []


def test_history_that_the_queryset_leaves_out_still_counts(pairs):
    loaf, rye, *_ = pairs
    assert recommended_from([loaf], queryset=Post.objects.exclude(pk=loaf.pk)) == [rye]


def test_an_entry_that_moved_to_another_partition_leaves_at_once(declare):
    declare(Post, features=[Tags()], partition_by=["language"])
    read, moved, blocked, stayed = (tagged("a") for _ in range(4))
    recompute()
    change(moved, language="fr")
    block(read, blocked)
    assert recommended_from([read]) == [stayed]


def test_the_tag_shows_nothing_without_a_history(render):
    assert render("{% recommended_from missing %}{% recommended_from none %}", none=[]) == ""


def test_a_list_is_full_however_many_of_the_best_are_hidden(posts):
    for _ in range(14):
        tagged("a b c d e", members_only=True)
    recompute()
    assert [(i, i.rec_source) for i in recommended_from(posts[:1], count=1)] == [
        (posts[1], "similar")
    ]

import pytest
from django.core.management import call_command

from django_jaccard_rec.admin.histogram import histogram
from django_jaccard_rec.db.keys import type_id
from django_jaccard_rec.features import Tags
from django_jaccard_rec.models import Change, Run, RunResult
from django_jaccard_rec.pipeline.runs.shards import run_shard
from django_jaccard_rec.recommenders import PlainRecommender
from tests.admin.pages import INDEX, parse, texts
from tests.reading.helpers import recompute, tagged
from tests.testapp.models import Post


@pytest.fixture
def recommender(declare):
    recommender = declare(Post, PlainRecommender, features=[Tags()])
    for title, names in [("Hub", "a b"), ("A", "a"), ("B", "b"), ("Lonely", "c")]:
        tagged(names, title=title)
    return recommender


def overview(client):
    return parse(client.get(INDEX)).css_first(".rec-overview")


def test_before_any_run(editor, recommender):
    assert "no full run has succeeded yet" in overview(editor).text()


def test_figures_come_from_the_last_full_run_that_succeeded(editor, recommender):
    recompute()
    tagged("c")
    call_command("recompute_recommendations", "testapp.Post", changed=True, verbosity=0)
    assert "read items" in texts(overview(editor), ".rec-stages td")
    Run.objects.create(model_id=type_id(Post), status=Run.Status.FAILED, error="<Disk> full")
    found = overview(editor)
    assert texts(found, ".rec-share")[:2] == [
        "75% Items with a list: 3 of 4",
        "75% Items that appear in a list: 3 of 4",
    ]
    assert texts(found, ".rec-columns td") == ["Hub", "2", "A", "1", "B", "1"]
    assert "0.50–0.51: 4" in texts(found, "rect")
    assert texts(found, ".rec-state, .rec-error") == ["failed", "<Disk> full"]


def test_a_slice_is_not_passed_off_as_the_whole(editor, recommender):
    call_command("recompute_recommendations", "testapp.Post", "--shard", "1/2", verbosity=0)
    found = overview(editor)
    assert "only shard 1 of 2" in texts(found, ".rec-notice")[0]
    assert "Most recommended" not in found.text()


def test_a_run_over_workers_shows_the_figures_that_add_up(editor, recommender):
    whole = Run.objects.create(model_id=type_id(Post), shard=0, shards=2)
    for shard in [1, 2]:
        run_shard(recommender, whole.pk, shard, 1)
    found = overview(editor)
    assert texts(found, ".rec-share")[0] == "75% Items with a list: 3 of 4"
    assert not found.css(".rec-notice")
    assert "Most recommended" not in found.text()


def test_waiting_changes_are_counted_up_to_a_limit(editor):
    Change.objects.bulk_create(Change(model_id=type_id(Post)) for _ in range(1000))
    assert "1,000, waiting for up to 0 minutes." in texts(overview(editor), "p")
    Change.objects.create(model_id=type_id(Post))
    assert "More than 1,000" in overview(editor).text()


def test_the_histogram_spreads_small_scores_out():
    drawn = histogram([600, 300, 0, 1, 0, 98, *[0] * 93, 1])
    assert drawn.ticks == [0, 0.02, 0.04, 0.06, 0.08]
    assert [column.height for column in drawn.columns[:4]] == ["100.0", "50.0", "0.0", "1.0"]
    assert (drawn.median_below, drawn.not_drawn) == (0.01, 1)
    assert histogram([0] * 100) is None


def test_drawings_survive_a_locale_with_decimal_commas(editor, recommender, settings):
    recompute()
    settings.LANGUAGE_CODE = "de"
    found = overview(editor)
    assert "0,50–0,51: 4" in texts(found, "rect")
    assert {rect.attributes["height"] for rect in found.css("rect")} == {"0.0", "100.0"}


def shard(number, status="succeeded", **fields):
    columns = {"model_id": type_id(Post), "shard": number, "shards": 2, "status": status}
    Run.objects.create(**{**columns, **fields})


def test_one_failed_shard_fails_the_whole_until_it_is_made_up_for(editor):
    def outcome():
        return texts(overview(editor), ".rec-state, .rec-error")

    shard(2)
    assert outcome() == ["incomplete"]
    shard(1, "failed", error="No memory")
    shard(2)
    assert outcome() == ["failed", "No memory"]
    shard(1)
    assert outcome() == ["succeeded"]
    shard(1, "failed", error="No memory")
    shard(1, shards=1)
    shard(2)
    assert outcome() == ["succeeded"]


def test_estimates_are_given_in_plain_words(editor, recommender):
    recompute()
    estimates = {"history_fading": 0.6, "half_life": 30, "order_matters": False}
    RunResult.objects.update(
        estimates={**estimates, "popularity_prior": 0.5, "measured": ["half_life"], "unknown": 1}
    )
    default = "Set by the site, or the default until there is more data."
    assert texts(overview(editor), ".rec-estimate") == [
        f"Each step back in a visitor’s history counts 60% as much as the next. {default}",
        f"The sequence of the items within a visit or an order makes no difference. {default}",
        "A favourite counts half as much after 30 days. Estimated from this site’s data.",
        f"In personal lists, being popular weighs 0.5 where similar users weigh 1. {default}",
    ]

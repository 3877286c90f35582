import pytest
from playwright.sync_api import expect

from django_jaccard_rec.features import Tags, Visits
from django_jaccard_rec.models import Visit
from tests.browsers import AS_A_PERSON, go_back, in_both_browsers
from tests.reading.helpers import recompute, tagged
from tests.testapp.models import Post

pytestmark = pytest.mark.urls("tests.views.site")

CONSENT = "answer => document.documentElement.dataset.jaccardRecConsent = answer"


@pytest.fixture(autouse=True)
def _posts(declare, transactional_db):
    declare(Post, features=[Tags(), Visits()])
    for pk, title in enumerate(["Rye", "Spelt", "Gears", "Brakes"], 1):
        tagged("bread" if pk <= 2 else "bikes", pk=pk, title=title)
    recompute()


def read(page, pk):
    with page.expect_response("**/visit/"):
        page.goto(f"/cached/{pk}/")


def requests_of(page):
    posted = []
    page.on("request", lambda request: request.method == "POST" and posted.append(request.url))
    return posted


def viewed():
    return [row.key for row in Visit.objects.order_by("pk")]


@in_both_browsers
def test_a_cached_page_shows_each_visitor_their_own_list(open_page):
    baker, cyclist = (open_page("/start/", **AS_A_PERSON) for _ in range(2))
    read(baker, 1)
    expect(baker.get_by_role("listitem")).to_have_text(["Spelt Because you read “Rye”."])
    read(cyclist, 3)
    expect(cyclist.get_by_role("link")).to_have_text(["Brakes"])

    read(baker, 3)
    expect(baker.get_by_role("link")).to_have_text(["Brakes", "Spelt"])
    go_back(baker)
    expect(baker.get_by_role("link")).to_have_text(["Spelt", "Brakes"])
    assert viewed() == [1, 3]  # Both visitors have one address.
    assert baker.context.cookies() == []


def test_a_visit_spans_tabs_and_ends_after_half_an_hour(open_page):
    page = open_page("/start/", **AS_A_PERSON)
    read(page, 1)
    read(page := page.context.new_page(), 2)
    page.clock.install()
    page.clock.fast_forward("31:00")
    read(page, 3)
    expect(page.get_by_role("link")).to_have_text(["Brakes"])
    first, second, third = Visit.objects.order_by("pk").values_list("visit", flat=True)
    assert first == second != third
    assert "Rye" not in page.content()


def test_nothing_is_kept_or_sent_until_consent_and_withdrawing_it_forgets(open_page, settings):
    settings.JACCARD_REC_WAIT_FOR_CONSENT = True
    page = open_page("/start/", **AS_A_PERSON)
    posted = requests_of(page)
    page.goto("/cached/1/", wait_until="networkidle")
    assert (posted, page.evaluate("localStorage.length")) == ([], 0)

    with page.expect_response("**/visit/"):
        page.evaluate(CONSENT, "yes")
    expect(page.get_by_role("link")).to_have_text(["Spelt"])
    assert viewed() == [1]

    page.evaluate(CONSENT, "no")
    expect(page.get_by_role("link")).to_have_count(0)
    assert page.evaluate("localStorage.length") == 0


@pytest.mark.parametrize(
    "browser_says",
    [
        "navigator.globalPrivacyControl = true",
        "Object.defineProperty(document, 'prerendering', {value: true})",
        "Storage.prototype.setItem = () => { throw new Error('blocked') }",
    ],
    ids=["privacy control", "prerendering", "no storage"],
)
def test_when_nothing_is_kept_or_sent(open_page, browser_says):
    page = open_page("/start/", **AS_A_PERSON)
    page.add_init_script(browser_says)
    posted = requests_of(page)
    page.goto("/cached/1/", wait_until="networkidle")
    assert (posted, page.evaluate("localStorage.length")) == ([], 0)

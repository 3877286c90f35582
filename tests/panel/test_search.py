import pytest

from tests.admin.pages import INDEX, RELATED, parse, section, texts
from tests.admin.site import ReaderAdmin
from tests.factories import EVERY_KIND_OF_KEY, PostFactory, UserFactory


def find(client, model, text):
    return parse(client.get(INDEX, {"model": model, "q": text}))


def titles(page):
    return texts(page, ".rec-found a")


@pytest.mark.parametrize("make", EVERY_KIND_OF_KEY)
def test_by_key_or_by_words(admin_client, make):
    obj, _ = make(title="Rye bread"), make(title="Rye whisky")
    for text in [f" {obj.pk} ", f"#{obj.pk}", "  BREAD   rye"]:
        assert titles(find(admin_client, obj._meta.label_lower, text)) == ["Rye bread"]
    assert titles(find(admin_client, obj._meta.label_lower, "9" * 30)) == []


def test_the_sites_own_search_is_used(admin_client):
    PostFactory(title="Bread", body="rye flour")
    assert titles(find(admin_client, "testapp.post", "flour")) == []
    assert titles(find(admin_client, "testapp.post", "rye flour")) == ["Bread"]


def test_an_exact_username_comes_first_and_passwords_are_not_searched(admin_client, monkeypatch):
    UserFactory(username="ann", password="sesame")
    UserFactory(username="joanna")
    assert titles(find(admin_client, "auth.user", "ann")) == ["ann", "joanna"]
    monkeypatch.setattr(ReaderAdmin, "search_fields", ())
    assert titles(find(admin_client, "auth.user", "ann")) == ["ann", "joanna"]
    assert titles(find(admin_client, "auth.user", "sesame")) == []


def test_results_are_limited(admin_client):
    PostFactory.create_batch(22, title="Bread")
    page = find(admin_client, "testapp.post", "bread")
    assert len(titles(page)) == 20
    assert "narrow the search" in page.html


def test_a_large_table_is_searched_a_part_at_a_time(admin_client, monkeypatch):
    monkeypatch.setattr("django_jaccard_rec.panel.search.ROWS_PER_SEARCH", 2)
    oldest, *_ = (PostFactory(title=f"Bread {name}") for name in "ABCDE")
    pages = [find(admin_client, "testapp.post", "bread")]
    while further := pages[-1].css_first(".rec-further"):
        pages.append(parse(admin_client.get(INDEX + further.attributes["href"])))
    found = [[title[-1] for title in titles(page)] for page in pages]
    assert found == [["E", "D"], ["C", "B"], ["A"]]
    assert titles(find(admin_client, "testapp.post", oldest.pk)) == ["Bread A"]


@pytest.mark.parametrize(("text", "cause"), [("x" * 256, "at most 255"), ("a\0", "Null")])
def test_bad_text_is_refused_with_its_cause(admin_client, text, cause):
    assert cause in texts(find(admin_client, "testapp.post", text), ".errorlist")[0]


def test_an_item_is_not_offered_for_its_own_list(admin_client):
    post, _ = PostFactory(title="Bread"), PostFactory(title="Bread rolls")
    assert titles(section(admin_client, post, list=RELATED, q="bread")) == ["Bread rolls"]

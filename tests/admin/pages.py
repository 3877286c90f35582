"""Reading the admin's pages as a person would."""

from django.contrib.admin.utils import quote
from django.urls import reverse
from selectolax.lexbor import LexborHTMLParser

INDEX = "/desk/jaccard_rec/score/"
RUNS = "/desk/jaccard_rec/run/"
RELATED = "related-testapp-post"
RECOMMENDED = "recommended-testapp-post"
SIMILAR = "similar_users-testapp-post"


def scores_url(obj):
    return reverse("desk:jaccard_rec_score_of", args=[obj._meta.label_lower, quote(obj.pk)])


def parse(response):
    assert response.status_code == 200
    return LexborHTMLParser(response.text)


def texts(node, selector):
    return [" ".join(found.text().split()) for found in node.css(selector)]


def section(client, obj, name=RELATED, **query):
    page = parse(client.get(scores_url(obj), query))
    assert not page.css(".rec-error")
    return page.css_first(f"#{name}")


def rows(section):
    """(rank, title, *marks) of each entry."""
    return [
        (
            texts(row, ".rec-rank")[0].removeprefix("Rank "),
            "".join(texts(row, ".rec-item strong")),
            *texts(row, ".rec-state"),
        )
        for row in section.css(".rec-row")
    ]


def reason(section):
    return "".join(texts(section, ".rec-reason")).split(":")[0].split(".")[0]


def press(client, owner, action, item, name=RELATED):
    return client.post(scores_url(owner), {"list": name, "do": action, "item": item}, follow=True)

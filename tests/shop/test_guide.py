from decimal import Decimal
from types import SimpleNamespace

import pytest
from django.core.management import call_command
from oscar.test.factories import UserFactory, create_basket, create_order, create_product
from selectolax.lexbor import LexborHTMLParser

from django_jaccard_rec.shortcuts import related_items


def product(title, **options):
    return create_product(title=title, price=Decimal(5), num_in_stock=99, **options)


def order(*products, **options):
    basket = create_basket(empty=True)
    for each in products:
        basket.add_product(each)
    return create_order(basket=basket, **options)


def recompute(*options):
    call_command("recompute_recommendations", *options, verbosity=0, skip_checks=False)


@pytest.fixture
def shop(db):
    """Guests buy a shirt with a belt, and cancel it with a kite. Customers buy tea with a mug."""
    names = ["Belt", "Kite", "Tea", "Mug", "Linen trousers", "Lamp"]
    shop = SimpleNamespace(**{name.split()[-1].lower(): product(name) for name in names})
    shop.shirt = create_product(title="Linen shirt", structure="parent")
    shop.red, shop.blue = (product(name, parent=shop.shirt) for name in ["Red", "Blue"])
    for variant in [shop.red, shop.blue] * 3:
        order(variant, shop.belt)
    for _ in range(3):
        order(shop.red, shop.kite, status="Cancelled")
        order(shop.tea, shop.mug, user=UserFactory())
    order(shop.belt, shop.lamp)
    recompute()
    return shop


def listed(client, url, heading):
    """The reason given for each product under that heading, by its title."""
    sections = LexborHTMLParser(client.get(url).text).css("section")
    [section] = [each for each in sections if each.css_first("h2").text() == heading]
    return {
        entry.css_first("h3").text(strip=True): entry.css("p")[-1].text()
        for entry in section.css("li")
    }


def test_a_product_page_counts_guests_and_variants_but_no_cancelled_order(client, shop):
    for shown in (shop.shirt, shop.red):
        url = shown.get_absolute_url()
        assert listed(client, url, "Customers also bought") == {"Belt": "Bought together 6 times."}
        assert list(listed(client, url, "Similar products")) == ["Linen trousers"]
    assert related_items(shop.belt, name="bought") == [shop.shirt]


def test_cancelling_orders_reaches_the_next_refresh(shop):
    for line in shop.belt.line_set.all():
        line.order.status = "Cancelled"
        line.order.save()
    recompute("--changed")
    assert related_items(shop.shirt, name="bought") == []


def test_a_guests_basket(client, shop):
    assert client.get("/basket/").status_code == 200
    client.post(f"/basket/add/{shop.shirt.pk}/", {"child_id": shop.blue.pk, "quantity": 1})
    assert list(listed(client, "/basket/", "Goes with your basket")) == ["Belt"]


def test_a_customers_page(client, shop):
    client.force_login(customer := UserFactory())
    assert "Tea" in listed(client, "/accounts/profile/", "For you")
    order(shop.tea, user=customer)
    offered = listed(client, "/accounts/profile/", "For you")
    assert next(iter(offered)) == "Mug"
    assert "Because you bought" in offered["Mug"]
    assert "Tea" not in offered


def test_a_list_of_variants_has_one_of_each_family(shop):
    assert related_items(shop.belt, name="variants") in ([shop.red], [shop.blue])
    assert set(related_items(shop.red, name="variants")) == {shop.belt, shop.trousers}

"""Run by `test_unusual_projects`: keys that MySQL and MariaDB store unlike this app's columns."""

from uuid import UUID

import pytest
from django.core.management import call_command
from django.db import connection

from django_jaccard_rec import shortcuts
from django_jaccard_rec.models import TaggedItem
from django_jaccard_rec.tracking.orphans import sweep
from tests.factories import UserFactory
from tests.unusual.models import BinaryKeyed, HexKeyed, LatinKeyed

pytestmark = [
    pytest.mark.django_db,
    pytest.mark.skipif(connection.vendor != "mysql", reason="Others store these keys as usual."),
    pytest.mark.parametrize("model", [BinaryKeyed, LatinKeyed, HexKeyed]),
]


def create(model, count):
    keys = (UUID(int=7**45 + n) if model is HexKeyed else f"Clé-{n}" for n in range(count))
    return model.objects.bulk_create(model(pk=key) for key in keys)


def test_every_reader(model, declare):
    declare(model, get_queryset=lambda self: model.objects.all())
    first, second, bare = create(model, 3)
    users = UserFactory.create_batch(4)
    shortcuts.bulk_tag([(first, "a"), (second, "a")])
    shortcuts.bulk_favourite((user, item) for user in users[1:] for item in (first, second))
    shortcuts.favourite(users[0], first)
    shortcuts.pin(second, bare)
    call_command("recompute_recommendations", model._meta.label, verbosity=0)
    assert set(model.objects.filter(tags__name="a")) == {first, second}
    assert model.objects.exclude(tags__name="a").get() == bare
    assert model.objects.filter(favourites__user=users[0]).get() == first
    assert [tag.count for tag in shortcuts.most_common(model)] == [2]
    assert shortcuts.related_items(second) == [bare, first]
    assert shortcuts.recommended_for(users[0], model) == [second]
    assert shortcuts.favourites_of(users[0], model) == [first]
    assert shortcuts.popular_items(model) == [first, second]
    assert shortcuts.explain(first, second).shared_fans == 3
    assert shortcuts.explain(users[0], second).because == (first,)


def rows_read(action):
    def total():
        with connection.cursor() as cursor:
            cursor.execute("SHOW SESSION STATUS LIKE 'Handler_read%'")
            return sum(int(count) for _, count in cursor.fetchall())

    action()  # Which looks the columns up.
    before = total()
    action()
    return total() - before


def test_joins_read_each_row_a_few_times_at_most(model):
    items = create(model, 500)
    shortcuts.bulk_tag((item, "a") for item in items)
    model.objects.filter(pk=items[0].pk)._raw_delete("default")
    for action in (
        lambda: sweep(model),
        model.objects.filter(tags__name="a").count,
        lambda: list(model.objects.values_list("tags__name")),
        lambda: shortcuts.most_common(model, queryset=model.objects.all()),
    ):
        assert rows_read(action) < 20 * len(items)
    assert TaggedItem.objects.count() == 499

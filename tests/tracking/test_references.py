import pytest
from django.core import checks
from django.core.management import call_command

from django_jaccard_rec.cleanup import move_links
from django_jaccard_rec.db.keys import KINDS, key_kind, link_type_id
from django_jaccard_rec.models import Change, Dismissal, Favourite, Override, Tag, TaggedItem
from django_jaccard_rec.shortcuts import favourites_of, recommended_for, related_items, tags_of
from tests.factories import UserFactory

pytestmark = pytest.mark.django_db


def warnings():
    found = checks.run_checks(tags=[checks.Tags.database], databases=["default"])
    return [each.msg for each in found if each.id == "jaccard_rec.W020"]


@pytest.fixture
def rekeyed(make):
    """Two items, their earlier keys, and a user: the links are all under those keys."""
    items, user = make.create_batch(2), UserFactory()
    model = type(items[0])
    # Where it can, each old key reads the same as the other item's new one.
    kind = KINDS[0] if key_kind(model) is KINDS[2] else KINDS[2]
    old = [1, 2] if kind is KINDS[0] else [str(item.pk) for item in reversed(items)]
    first, second = ({"content_type_id": link_type_id(model), kind.column: key} for key in old)
    TaggedItem.objects.create(tag=Tag.objects.create(name="a"), **first)
    Favourite.objects.create(user=user, **first)
    Dismissal.objects.create(user=user, **second)
    source = {"source_type_id": link_type_id(model), kind.source_column: old[0]}
    Override.objects.create(action=Override.Action.PIN, **source, **second)
    Change.objects.create(model_id=link_type_id(model), key="an earlier key")
    return items, old, user


def test_links_under_old_keys_are_kept_unused_and_reported(rekeyed, caplog):
    items, _, user = rekeyed
    model = type(items[0])
    call_command("recompute_recommendations", model._meta.label, verbosity=0)
    assert [(tags_of(item).names(), related_items(item)) for item in items] == [([], [])] * 2
    assert favourites_of(user, model) == recommended_for(user, model) == []
    assert [table.objects.count() for table in (TaggedItem, Favourite, Override)] == [1, 1, 1]
    [message] = warnings()
    assert "kept but not used: tags (1), favourites (1), dismissals (1), pins" in message
    assert message in caplog.messages


def test_moving_links_to_the_new_keys(rekeyed):
    (first, second), old, user = rekeyed
    model = type(first)
    tags_of(first).add("a", "b")
    assert move_links(model, dict(zip(old, [first.pk, second.pk], strict=True))) == 5
    assert (tags_of(first).names(), related_items(first)) == (["a", "b"], [second])
    assert favourites_of(user, model) == [first]
    assert Dismissal.objects.get().key == second.pk
    assert warnings() == []


def test_deleting_some_and_refusing_a_key_that_is_not_there(rekeyed):
    (first, second), old, _ = rekeyed
    model, missing = type(first), second.pk
    second.delete()
    with pytest.raises(ValueError, match="There is no"):
        move_links(model, {old[0]: first.pk, old[1]: missing})
    assert move_links(model, {old[1]: None}) == 0
    assert [table.objects.count() for table in (Favourite, Dismissal, Override)] == [1, 0, 0]

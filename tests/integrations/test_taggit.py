import pytest
from django.urls import reverse
from taggit.models import Tag, TaggedItem

from django_jaccard_rec import models as own
from django_jaccard_rec.shortcuts import explain, related_items
from tests.integrations.helpers import marks, recompute, refresh
from tests.integrations.shop.models import Photo, Recipe, Spice, Tool

pytestmark = pytest.mark.django_db
every_kind_of_through_model = pytest.mark.parametrize("model", [Recipe, Tool, Spice])


def tagged(model, *tag_lists):
    items = [model.objects.create() for _ in tag_lists]
    for item, names in zip(items, tag_lists, strict=True):
        item.tags.add(*names.split())
    recompute(model)
    return items


def scored(item):
    return [(other, other.rec_score) for other in related_items(item)]


@every_kind_of_through_model
def test_existing_tags_relate_and_explain_items(model):
    loaf, rye, cake, _ = tagged(model, "Baking yeast", "Baking yeast rye", "Baking sweet", "soup")
    assert scored(loaf) == [(rye, 2 / 3), (cake, 1 / 3)]
    assert str(explain(loaf, rye)) == "In common: Baking, yeast."
    assert not own.Tag.objects.exists()


@every_kind_of_through_model
def test_a_call_is_recorded_once_and_refreshes_the_lists(model):
    loaf, soup = tagged(model, "a b", "c")
    with marks(model, soup):
        soup.tags.add("a", "b", "d")
    refresh(model)
    assert scored(loaf) == [(soup, 2 / 4)]
    with marks(model, soup):
        soup.tags.remove("b", "c")
    refresh(model)
    assert scored(loaf) == [(soup, 1 / 3)]
    with marks(model, queries=0):
        soup.tags.add("a")
    with marks(model, soup, queries=2):
        soup.tags.set(["b", "e"])
    with marks(model, soup):
        soup.tags.clear()
    refresh(model)
    assert scored(loaf) == []


def test_another_models_tags_in_the_same_table_do_not_count():
    loaf, soup = tagged(Recipe, "a", "b")
    photo = Photo.objects.create(pk=soup.pk)
    with marks(Recipe, queries=0):
        photo.tags.add("a", "c")
        photo.tags.remove("c")
    recompute(Recipe)
    assert scored(loaf) == []


def test_a_row_saved_or_deleted_directly_changes_its_item():
    _, soup = tagged(Recipe, "a", "b")
    with marks(Recipe, soup):
        row = TaggedItem.objects.create(content_object=soup, tag=Tag.objects.get(name="a"))
    with marks(Recipe, soup):
        row.delete()


def test_renaming_and_deleting_a_tag_refresh_the_lists():
    loaf, rye = tagged(Recipe, "baking", "bread")
    tag = Tag.objects.get(name="bread")
    tag.name = " Baking  "
    tag.save()
    refresh(Recipe)
    assert scored(loaf) == [(rye, 1)]
    tag.delete()
    refresh(Recipe)
    assert scored(loaf) == []


def test_merging_in_taggits_admin_refreshes_the_lists(admin_client):
    loaf, rye = tagged(Recipe, "baking", "bread")
    chosen = {"action": "render_tag_form", "_selected_action": [Tag.objects.get(name="bread").pk]}
    form = admin_client.post(reverse("admin:taggit_tag_changelist"), chosen)
    admin_client.post(form.url, {"new_tag_name": "baking"})
    refresh(Recipe)
    assert scored(loaf) == [(rye, 1)]

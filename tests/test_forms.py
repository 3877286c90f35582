import re
from html import unescape

import pytest
from django import forms

from django_jaccard_rec.forms import TagField, TaggedModelForm
from django_jaccard_rec.models import Tag
from django_jaccard_rec.tags import merge_tags, rename_tag, tags_of
from tests.testapp.models import Category, Post, Product

pytestmark = pytest.mark.django_db


@pytest.fixture(
    params=[(Post, forms.ModelForm), (Product, forms.ModelForm), (Category, TaggedModelForm)]
)
def form_class(request):
    model, base = request.param
    return forms.modelform_factory(model, base, fields=["title", "tags"])


def test_tags_are_saved_by_save_m2m(form_class):
    form = form_class({"tags": 'b, "A, <i>"'})
    item = form.save(commit=False)
    item.save()
    assert tags_of(item).names() == []
    form.save_m2m()
    assert tags_of(item).names() == ["A, <i>", "b"]
    assert "&quot;A, &lt;i&gt;&quot;, b</textarea>" in str(form_class(instance=item))


def test_an_emptied_input_clears_and_a_missing_one_does_not(form_class):
    item = form_class({"tags": "a"}).save()
    form_class({"title": "new"}, instance=item).save()
    assert tags_of(item).names() == ["a"]
    form_class({"tags": ""}, instance=item).save()
    assert tags_of(item).names() == []


def test_changes_of_case_or_order_are_no_change(form_class):
    item = form_class({"tags": "a, b"}).save()
    assert not form_class({"tags": "B;a"}, instance=item).has_changed()
    assert form_class({"tags": "a"}, instance=item).changed_data == ["tags"]


def test_a_bad_tag_is_a_form_error_that_keeps_the_text(form_class):
    form = form_class({"tags": "a, " + "x" * 201})
    assert "at most 200" in form.errors["tags"][0]
    assert form["tags"].value() == "a, " + "x" * 201


def test_all_fields_puts_tags_last():
    assert list(forms.modelform_factory(Post, fields="__all__")().fields)[-1] == "tags"


def test_a_required_field_needs_a_tag():
    with pytest.raises(forms.ValidationError, match="required"):
        TagField().clean(" , ")


def opened(form_class, item):
    """Open the item's form now. Calling the result submits that page later."""
    hidden = re.search(r'name="tags-opened" value="(.*?)"', str(form_class(instance=item)))[1]
    return lambda text: form_class({"tags": text, "tags-opened": unescape(hidden)}, instance=item)


def test_a_form_opened_earlier_follows_renames_merges_and_deletions(form_class):
    item = form_class({"tags": "pyton, js, junk, london, old"}).save()
    submit = opened(form_class, item)
    rename_tag("pyton", "Python")
    rename_tag("london", "London")
    rename_tag("old", "older")
    merge_tags(["js"], into=Tag.objects.create(name="JavaScript"))
    Tag.objects.filter(name="junk").delete()
    assert not submit("pyton, js, junk, london, old").has_changed()
    assert "pyton=pyton" in str(submit("pyton, " + "x" * 201))
    submit("pyton, js, junk, london, new").save()
    assert tags_of(item).names() == ["JavaScript", "London", "new", "Python"]
    assert Tag.objects.count() == 5


def test_a_spelling_is_corrected_unless_other_items_share_it(form_class):
    item = form_class({"tags": "london, paris"}).save()
    form_class({"tags": "paris, rome"}).save()
    submit = opened(form_class, item)
    assert "Other items have the tag “paris”" in submit("london, Paris").errors["tags"][0]
    form = submit("London, paris")
    assert form.changed_data == ["tags"]
    form.save()
    submit("london, paris, ROME").save()
    assert tags_of(item).names() == ["London", "paris", "rome"]


@pytest.mark.parametrize("forged", ["rome=rome", "rome=%00&=&%ff", "&" * 5000], ids=range(3))
def test_a_forged_form_respells_no_other_items_tag(form_class, forged):
    form_class({"tags": "rome"}).save()
    item = form_class({"tags": "ROME", "tags-opened": forged}).save()
    assert tags_of(item).names() == ["rome"]

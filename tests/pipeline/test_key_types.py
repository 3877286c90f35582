"""Stored lists after a model's kind of key has changed."""

import pytest
from django.db import models
from django.test.utils import isolate_apps

from django_jaccard_rec.features import Words
from django_jaccard_rec.pipeline.runs.runner import Recomputer
from django_jaccard_rec.registry import recommenders
from django_jaccard_rec.shortcuts import related_items
from tests.factories import BookFactory, PageFactory, ProductFactory
from tests.testapp.models import Book


@pytest.mark.parametrize("factory", [PageFactory, ProductFactory])
def test_lists_start_afresh(db, declare, monkeypatch, factory):
    books = BookFactory.create_batch(2, title="Rye loaf")
    Recomputer(declare(Book, features=[Words("title")])).run()
    monkeypatch.delitem(recommenders, (Book, ""))

    # A model of the same name over another's table stands for the migrated one.
    table = factory._meta.model._meta
    for book in books:
        factory(title=book.title, **({"slug": str(book.pk)} if factory is PageFactory else {}))
    fields = {field.name: field.clone() for field in table.fields}
    meta = type("Meta", (), {"app_label": "testapp", "db_table": table.db_table})
    with isolate_apps("tests.testapp"):
        migrated = type("Book", (models.Model,), {**fields, "Meta": meta, "__module__": __name__})
    recomputer = Recomputer(declare(migrated, features=[Words("title")]))
    one, two = migrated.objects.all()

    assert related_items(one) == []
    assert recomputer.refresh().full
    assert related_items(one) == [two]

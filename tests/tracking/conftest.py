import pytest
from django.db.models.signals import m2m_changed, post_delete, post_save, pre_save

from django_jaccard_rec.db import deletions
from django_jaccard_rec.tracking import receivers


@pytest.fixture
def track(declare, monkeypatch):
    """Like `declare`, and connects the recommender's signals for this test alone."""
    for signal in (pre_save, post_save, post_delete, m2m_changed):
        monkeypatch.setattr(signal, "receivers", signal.receivers.copy())
        monkeypatch.setattr(signal, "sender_receivers_cache", {})
    for module, name in (deletions, "_listeners"), (receivers, "_watched"):
        copied = {model: each.copy() for model, each in getattr(module, name).items()}
        monkeypatch.setattr(module, name, copied)
    return lambda *args, **attributes: receivers.connect_triggers(declare(*args, **attributes))

from django.conf import settings

from django_jaccard_rec.features import Together, Visits, Words
from django_jaccard_rec.recommenders import Recommender, register
from tests.sandbox.models import Item

SOURCES = {"visits": Visits(), "orders": Together("lines__order", time="lines__order__placed_at")}

if name := settings.SANDBOX.get("following"):

    @register(Item, name=name)
    class Following(Recommender):
        features = [*[Words("title")] * settings.SANDBOX.get("titles", True), SOURCES[name]]

        def get_queryset(self):
            return Item.objects.filter(published=True)

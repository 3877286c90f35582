from django_jaccard_rec.recommenders import Recommender, register

from .models import Big, Named, Small, Unique


@register(Big, Named, Unique)
class Everything(Recommender):
    pad_recommended = False

    def get_queryset(self):
        return self.model.objects.all()


@register(Small)
class Across(Everything):
    relates_to = [Named, Unique]

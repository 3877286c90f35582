from django.apps import apps
from django.conf import settings

from django_jaccard_rec.features import Fans, Tags, Visits, Words
from django_jaccard_rec.recommenders import PlainRecommender, Recommender, Scoring, register

OPTIONS = settings.SANDBOX
FIELDS = {"title": ["title"], "body": ["body"], "text": ["title", "body"]}
WORDS = {name: Words(*of, language=OPTIONS.get("language", "auto")) for name, of in FIELDS.items()}
FEATURES = {"tags": Tags(), "fans": Fans(), "visits": Visits(), **WORDS}
Base = PlainRecommender if OPTIONS.get("plain") else Recommender


@register(*(apps.get_model("sandbox", name) for name in OPTIONS.get("models", ["Item"])))
class ItemRecommender(Base):
    features = [FEATURES[name] for name in OPTIONS.get("features", ["tags", "title", "fans"])]
    partition_by = OPTIONS.get("partition_by", [])
    stored = OPTIONS.get("stored", Base.stored)
    date_field = OPTIONS.get("date_field")
    scoring = Scoring(**OPTIONS["scoring"]) if "scoring" in OPTIONS else Base.scoring

    def get_queryset(self):
        return self.model.objects.filter(published=True)

from django_jaccard_rec.contrib.wagtail.pages import public_pages
from django_jaccard_rec.contrib.wagtail.panels import ScorePanel

__all__ = ["ScorePanel", "public_pages"]

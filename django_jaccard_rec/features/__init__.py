"""What items are compared by."""

from django_jaccard_rec.features.base import Feature
from django_jaccard_rec.features.behaviour import Fans, Visits
from django_jaccard_rec.features.links import Tags
from django_jaccard_rec.features.together import Together
from django_jaccard_rec.features.values import Values
from django_jaccard_rec.features.words import Words

__all__ = ["Fans", "Feature", "Tags", "Together", "Values", "Visits", "Words"]

from django_jaccard_rec.views.mixins import RecommendedItemsMixin, RelatedItemsMixin

__all__ = ["RecommendedItemsMixin", "RelatedItemsMixin"]

from django_jaccard_rec.tracking.orphans import clean_up_after

__all__ = ["clean_up_after"]
